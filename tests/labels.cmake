# CTest reads this to label each test. A test has the kind of its program: unit for those under
# tests/unit and tests/layers, and e2e for the others. It also has each label below whose patterns
# match its name. scripts/test runs the tests that are not slow, and scripts/test-slow the rest.

# These are skipped on a machine that has no GPU.
set(gpu_tests
  "/gpu$" "^On/GpuTiming\\." "^Sanitize\\." "OnTheGpu/" "TheGpuTargetAgrees"
  "^BoardGpu\\.WithoutACompilerItRuns" "^OlderToolkitOnTheGpu\\.")

set(slow_tests
  # These need the Arm build, a large package or a second build of silpil.
  "^EmulatedJetson\\." "^Slurm\\." "^Page\\." "^Installed\\.From"
  "^On/Gen\\.(TheSharedLibraryIsCalledFromCSharp|TheGateway)"
  # These wait for time limits to pass.
  "^On/Fault\\.(ASlowLink|AgentFrozen|LinkCut)" "^Machine\\.AFrozen"
  "^LoginScript\\.That(Waits|IsOnlySlow)"
  # These take more than about 15 seconds.
  "^On/(RandomKills|RandomPrograms|LargeTensor)\\." "^Cache\\.(ADamagedAgent|HealsFolders)"
  "^On/Corpus\\.(ModernCode|PlainCodeAsPtx|VerdictsAsPtx)"
  "ThePtxFrontEndAgrees.*/(device_library|threads)"
  "^On/Builtins\\.Of(Integers|ComplexNumbers)" "^GenAnywhere\\.NvccBuilds"
  "^On/GeneratedInSuites\\.(ErrorsPoint|HandWrittenCodeIsCalled)"
  "^On/CoderFolder\\.TheOriginalMayCall"
  "^On/Corpus\\.(Matlab|CorrectKernelsPassWithTheChecksOff)")

# These cannot run in a build with sanitizers.
set(unsanitized_tests
  # They limit or measure memory, of which a sanitizer maps terabytes and keeps what was freed.
  "^Limits/" "^Limits\\.(CodeThatALimit|TestsThatFit|AJobsControl|AStanding|TooMany|AHundred)"
  "^On/Fault\\.AgentOutOfMemory" "^On/LargeTensor\\."
  # They link our library without a sanitizer's runtime, or run another build of silpil.
  "^Installed\\." "^EmulatedJetson\\."
  # There the worker's own debugging information hides the type of threadIdx.
  "^On/Debug\\.StopsInTheKernel"
  # They crash a worker on purpose, which a sanitizer reports.
  "^SelfTest\\.(FindsEachFeature|ACuptiThatCrashes)"
  # Its faulty code races with the stand-in driver's threads on purpose.
  "^ManagedMemory\\.CorrectCodePasses"
  # Their executor is not built.
  "^ExecutedKernels\\.")

function(silpil_label kind)
  foreach(test IN LISTS ARGN)
    set(labels ${kind})
    foreach(label gpu slow unsanitized)
      foreach(pattern IN LISTS ${label}_tests)
        if(test MATCHES "${pattern}")
          list(APPEND labels ${label})
        endif()
      endforeach()
    endforeach()
    # The fixture exists only in a build with sanitizers.
    set_tests_properties(${test} PROPERTIES LABELS "${labels}" FIXTURES_REQUIRED sanitizer_reports)
  endforeach()
endfunction()
