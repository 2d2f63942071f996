"""gRPC's own client, on a channel that checks health and has a token for each call.

Arguments: the server's address, its CA, the descriptor set and a token. See ../grpc_rules.rs.
"""

import json
import sys
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, message_factory

address, ca, descriptor, token = sys.argv[1:]
files = descriptor_pb2.FileDescriptorSet.FromString(Path(descriptor).read_bytes()).file
messages = message_factory.GetMessages(files)

config = {"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}
channel = grpc.secure_channel(
    address,
    grpc.ssl_channel_credentials(Path(ca).read_bytes()),
    options=[("grpc.service_config", json.dumps(config)), ("grpc.enable_http_proxy", 0)],
)
grpc.channel_ready_future(channel).result(timeout=60)


def call(rpc, reply, requests, compression=grpc.Compression.Gzip):
    stub = channel.stream_stream(
        f"/kem.v1.KemService/{rpc}",
        response_deserializer=messages[f"kem.v1.{reply}"].FromString,
    )
    encoded = (messages[f"kem.v1.{rpc}Request"](**r).SerializeToString() for r in requests)
    credentials = grpc.access_token_call_credentials(token)
    return list(stub(encoded, timeout=60, credentials=credentials, compression=compression))


# The client compresses only what shrinks, as this name and a repeated item do.
name = "k" * 128
call("CreateKey", "Key", [{"name": name}])
[sent] = call("Encapsulate", "EncapsulateResponse", [{"name": name}])
item = {"version": sent.version, "ciphertext": sent.ciphertext}
batch = {"name": name, "items": [item] * 100}

[reply] = call("BatchDecapsulate", "BatchDecapsulateResponse", [batch])
stream = call("StreamDecapsulate", "StreamDecapsulateResponse", [{"name": name, **item}] * 100)
for results in reply.results, stream:
    assert [result.shared_secret for result in results] == [sent.shared_secret] * 100

try:
    call("BatchDecapsulate", "BatchDecapsulateResponse", [batch], grpc.Compression.Deflate)
except grpc.RpcError as error:
    assert error.code() == grpc.StatusCode.UNIMPLEMENTED, error
else:
    raise AssertionError("deflate was not refused")
