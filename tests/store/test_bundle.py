import io
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.schemas.errors import ModelFault
from bidwright.store.bundle import FORMAT, Bundle
from tests.support.bundles import bundle

PACKED = bundle().pack()


def edited(name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(PACKED)) as source, zipfile.ZipFile(buffer, "w") as target:
        for each in source.namelist():
            target.writestr(each, change(source.read(each)) if each == name else source.read(each))
    return buffer.getvalue()


def test_a_bundle_is_json_and_onnx_alone():
    assert zipfile.ZipFile(io.BytesIO(PACKED)).namelist() == ["manifest.json", "model.onnx"]
    assert Bundle.unpack(PACKED) == bundle()


@pytest.mark.parametrize(
    ("packed", "reason"),
    [
        (edited("model.onnx", lambda graph: graph + b"x"), "checksum"),
        (edited("manifest.json", lambda text: text.replace(b'"a"', b'"better"')), "checksum"),
        (
            edited("manifest.json", lambda text: text.replace(b'"format": %d' % FORMAT, b'"format": 99')),
            "later release",
        ),
        (PACKED[:-30], "damaged"),
    ],
    ids=["graph", "card", "format", "cut short"],
)
def test_a_changed_bundle_is_refused(packed, reason):
    with pytest.raises(ModelFault, match=reason):
        Bundle.unpack(packed)


@given(st.integers(0, len(PACKED) - 1), st.integers(1, 255))
def test_damage_to_any_byte_is_refused_or_harmless(place, flip):
    damaged = bytearray(PACKED)
    damaged[place] ^= flip
    with suppress(ModelFault):
        assert Bundle.unpack(bytes(damaged)) == bundle()


@pytest.mark.parametrize("stated_size", [None, 100], ids=["honest", "understated"])
def test_a_small_file_with_a_vast_manifest_is_refused_unread(stated_size):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", b"[" + b"0," * 10_000_000 + b"0]")
    packed = buffer.getvalue()
    if stated_size:
        packed = packed.replace(struct.pack("<I", 20_000_003), struct.pack("<I", stated_size))
    tracemalloc.start()
    with pytest.raises(ModelFault, match="damaged" if stated_size else "8 MiB"):
        Bundle.unpack(packed)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**20
