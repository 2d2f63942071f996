"""Writes JSON for every message of kem.v1, with what Python's protobuf library makes of it.

Takes the descriptor set on standard input. The test that compares is in proto/src/json/tests.rs.
"""

import base64
import json
import random
import sys
from datetime import UTC, datetime, timedelta

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import FieldDescriptor as Field

rng = random.Random(1)


def integer(bits):
    number = rng.choice([0, 1, 2**bits - 1, rng.getrandbits(bits), rng.getrandbits(8)])
    spellings = [f"{number}", f'"{number}"']
    if number < 2**32:
        spellings += [f"{number}.0", f"{number}0e-1" if number else "-0", f'"{number}.0"']
    return rng.choice([*spellings, "1e3", "4E+9", '"2e2"'])


def double():
    number = rng.randrange(-(10**6), 10**6) / 8
    special = ['"NaN"', '"Infinity"', '"-Infinity"']
    return rng.choice([f"{number}", f'"{number}"', f"{int(number)}", "25e-2", *special])


def string():
    text = "".join(rng.choices('ab "\\/\n\0\x7fé\u2028😀', k=rng.randrange(6)))
    return json.dumps(text, ensure_ascii=rng.random() < 0.5)


def binary():
    encode = rng.choice([base64.b64encode, base64.urlsafe_b64encode])
    text = encode(rng.randbytes(rng.choice([0, 1, 2, 3, 32, 200]))).decode()
    return json.dumps(rng.choice([text, text.rstrip("=")]))


def fraction():
    digits = rng.randrange(10)
    return f".{rng.randrange(10**digits):0{digits}}" if digits else ""


def duration():
    seconds = rng.choice([0, 1, rng.randrange(315_576_000_000)])
    return f'"{rng.choice(["", "-"])}{seconds}{fraction()}s"'


def timestamp():
    time = datetime(1000, 1, 1, tzinfo=UTC) + timedelta(seconds=rng.randrange(2**38))
    zone = rng.choice(["Z", "+00:00", "+05:30", "-08:00"])
    return f'"{time:%Y-%m-%dT%H:%M:%S}{fraction()}{zone}"'


NOT_INTEGERS = ["-1", "1.5", '"1.5"', '""', '" 1"', '"one"', "true", "[1]", "{}", '"NaN"']
NOT_TIMES = ["1", "true", "[]", '""']

# For each type: a maker of values, and values that the mapping rules out.
TYPES = {
    Field.TYPE_BOOL: (lambda: rng.choice(["true", "false"]), ['"true"', "1", "[]", "{}"]),
    Field.TYPE_UINT32: (lambda: integer(32), [*NOT_INTEGERS, f"{2**32}", "5e9"]),
    Field.TYPE_UINT64: (lambda: integer(64), [*NOT_INTEGERS, f"{2**64}", f'"{2**64}"', "2e19"]),
    Field.TYPE_DOUBLE: (double, ['"one"', '""', "[]", "1e999", "NaN"]),
    Field.TYPE_STRING: (string, ["1", "true", "[]", "{}", r'"\ud800"']),
    Field.TYPE_BYTES: (binary, ['"A"', "1", "true", "[1]", "{}"]),
    "google.protobuf.Duration": (duration, [*NOT_TIMES, '"1"', '"1m"', '"s"']),
    "google.protobuf.Timestamp": (
        timestamp,
        [*NOT_TIMES, '"2030-01-31"', '"2030-01-31T12:00:00"', '"2030-02-30T12:00:00Z"'],
    ),
}


def type_of(field):
    kind = field.message_type.full_name if field.message_type else field.type
    if kind in TYPES or not field.message_type:
        return TYPES[kind]
    return lambda: message(field.message_type), ["1", "true", '"a"', '{"unknown": 1}']


def value(field):
    make, _ = type_of(field)
    if rng.random() < 0.15:
        return "null"
    if field.is_repeated:
        return f"[{','.join(make() for _ in range(rng.randrange(4)))}]"
    return make()


def message(descriptor):
    """Some of its fields in any order. It may have two of a oneof, and is then refused."""
    fields = rng.sample(list(descriptor.fields), rng.randint(0, len(descriptor.fields)))
    members = [f'"{rng.choice([f.name, f.json_name])}": {value(f)}' for f in fields]
    return f"{{{', '.join(members)}}}"


def texts(descriptor):
    yield from (message(descriptor) for _ in range(10 * len(descriptor.fields) + 1))
    yield from ['{"unknown": null}', "{", "{} {}", "1"]
    for field in descriptor.fields:
        make, wrong = type_of(field)
        if field.is_repeated:
            wrong = [make(), "[null]", *(f"[{item}]" for item in wrong)]
        yield from (f'{{"{field.json_name}": {item}}}' for item in wrong)
        yield f'{{"{field.name}": {value(field)}, "{field.name}": {value(field)}}}'


def read_as(descriptor, text):
    try:
        read = json_format.Parse(text, message_factory.GetMessageClass(descriptor)())
    except json_format.ParseError:
        return None
    written = json_format.MessageToDict(read, always_print_fields_with_no_presence=True)
    return base64.b64encode(read.SerializeToString()).decode(), written


pool = descriptor_pool.DescriptorPool()
for file in descriptor_pb2.FileDescriptorSet.FromString(sys.stdin.buffer.read()).file:
    pool.Add(file)
cases = [
    {"message": name, "text": text, "read_as": read_as(descriptor, text)}
    for name, descriptor in sorted(pool.FindFileByName(file.name).message_types_by_name.items())
    for text in texts(descriptor)
]
json.dump(cases, sys.stdout)
