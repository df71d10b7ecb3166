"""Runs one kernel on a standing agent, with nothing but grpcio and the modules that protoc makes."""

import argparse
import hashlib
import pathlib
import struct
import sys
from typing import Any

import grpc
import proto.sil.agent_pb2 as agent_pb2
import proto.sil.run_pb2 as run_pb2

SOURCE = b"""
__global__ void axpy(int n, float a, const float* x, float* y) {
  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}
"""


def connect(address: str, tls: pathlib.Path | None) -> Any:
    options = [("grpc.enable_http_proxy", 0)]
    if tls is None:
        return grpc.insecure_channel(address, options)
    files = [(tls / name).read_bytes() for name in ("ca.pem", "key.pem", "cert.pem")]
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(*files), options)


def method(kind: Any, name: str, response: Any) -> Any:
    return kind(f"/sil.v1.Agent/{name}", lambda sent: sent.SerializeToString(), response.FromString)


def is_serving(channel: Any) -> bool:
    # An empty HealthCheckRequest, and a HealthCheckResponse whose status is SERVING.
    return bool(channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == b"\x08\x01")


def build(channel: Any) -> str:
    digest = hashlib.sha256(SOURCE).hexdigest()
    put = method(channel.stream_unary, "Put", agent_pb2.PutResponse)
    put(iter([agent_pb2.BlobChunk(digest=digest, data=SOURCE)]))
    built = method(channel.unary_unary, "Build", agent_pb2.BuildResponse)(
        agent_pb2.BuildRequest(
            kind="KERNELS",
            files=[agent_pb2.SourceFile(path=b"/axpy.cu", digest=digest)],
            sources=[b"/axpy.cu"],
            functions=[agent_pb2.Function(name="axpy")],
        )
    )
    if not built.build:
        sys.exit(built.fault.message.decode())
    return str(built.build)


def run(channel: Any, built: str, a: float, x: list[float], y: list[float]) -> list[float]:
    def argument(name: str, role: str, scalar: str, **more: Any) -> Any:
        return run_pb2.Argument(name=name, role=role, scalar=scalar, lanes=1, **more)

    floats = f"<{len(x)}f"
    case = run_pb2.Case(
        arguments=[
            argument("n", "VALUE", "SCALAR_I32", elements=1, value=struct.pack("<i", len(x))),
            argument("a", "VALUE", "SCALAR_F32", elements=1, value=struct.pack("<f", a)),
            argument("x", "IN", "SCALAR_F32", elements=len(x)),
            argument("y", "INOUT", "SCALAR_F32", elements=len(y)),
        ],
        launch=run_pb2.Launch(grid=[1, 1, 1], block=[32, 1, 1]),
        runs=[run_pb2.Run()],
    )
    requests = [
        agent_pb2.RunRequest(open=agent_pb2.Open(build=built)),
        agent_pb2.RunRequest(batch=agent_pb2.Batch(cases=[case])),
        agent_pb2.RunRequest(data=struct.pack(floats, *x) + struct.pack(floats, *y)),
    ]
    call = method(channel.stream_stream, "Run", agent_pb2.RunResponse)
    loaded, results, *pieces = call(iter(requests))
    faults = [*loaded.loaded.faults] or [*results.results.cases[0].runs[0].faults]
    if faults:
        sys.exit(faults[0].message.decode())
    return list(struct.unpack(floats, b"".join(piece.data for piece in pieces)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="HOST:PORT or unix:PATH")
    parser.add_argument("--tls", type=pathlib.Path, help="a client's folder from `pil certs`")
    options = parser.parse_args()
    with connect(options.address, options.tls) as channel:
        if not is_serving(channel):
            sys.exit("health: NOT_SERVING")
        print("health: SERVING")
        describe = method(channel.unary_unary, "Describe", agent_pb2.Description)
        print("device:", describe(agent_pb2.DescribeRequest()).device.name)
        print(run(channel, build(channel), 2, [1, 2, 3], [10, 20, 30]))


if __name__ == "__main__":
    main()
