// Generated code includes GPU Coder's header of this name for MWScanUtility.h, and ours needs none.
#pragma once
