"""A model as one file: a zip of a JSON manifest and ONNX graphs, with no pickle in it."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any, Literal, Self

from bidwright.operations.wording import say
from bidwright.schemas.errors import ModelFault

FORMAT = 3
SUFFIX = ".bwmodel"
MIB = 2**20
MAX_UNPACKED_BYTES = 256 * MIB
# Parsed, JSON can take thirty times its bytes.
MAX_MANIFEST_BYTES = 8 * MIB

Service = Literal["selector", "duration"]


@dataclass(frozen=True)
class Bundle:
    """A trained model, with all that is needed to describe and to run it."""

    service: Service
    card: dict[str, Any]
    """What the model learned from and how well it does. It is shown to users."""
    spec: dict[str, Any]
    """What the service needs, beside the graphs, to run the model."""
    graphs: dict[str, bytes]
    format: int = FORMAT
    """A bundle keeps the format that it was written in, which its checksum covers."""

    @property
    def checksum(self) -> str:
        # Through JSON once, so that the checksum is that of what will be read back.
        return _checksum(json.loads(json.dumps(self._manifest())))

    def pack(self) -> bytes:
        """The bundle as a zip file. Equal models give equal bytes."""
        manifest = json.dumps({**self._manifest(), "checksum": self.checksum}, indent=1, allow_nan=False)
        if len(manifest) > MAX_MANIFEST_BYTES:
            raise _too_large()
        files = {"manifest.json": manifest.encode()} | {f"{name}.onnx": graph for name, graph in self.graphs.items()}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in files.items():
                # A bare ZipInfo has a fixed date, so that equal models give equal files.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        """Read a bundle, and refuse it unless every part matches its checksum."""
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                unpacked = sum(entry.file_size for entry in archive.infolist())
                if unpacked > MAX_UNPACKED_BYTES or archive.getinfo("manifest.json").file_size > MAX_MANIFEST_BYTES:
                    raise _too_large()
                manifest = json.loads(_read(archive, "manifest.json"))
                if manifest["format"] > FORMAT:
                    raise ModelFault(say("bundle_too_new"))
                graphs = {name: _read(archive, f"{name}.onnx") for name in dict(manifest["graphs"])}
                bundle = cls(manifest["service"], manifest["card"], manifest["spec"], graphs, manifest["format"])
                intact = _checksum(bundle._manifest()) == manifest["checksum"]
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise ModelFault(say("bundle_damaged")) from error
        if not intact:
            raise ModelFault(say("bundle_altered"))
        return bundle

    def _manifest(self) -> dict[str, Any]:
        digests = {name: hashlib.sha256(graph).hexdigest() for name, graph in self.graphs.items()}
        return {"format": self.format, "service": self.service, "card": self.card, "spec": self.spec, "graphs": digests}


def _checksum(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read a zip entry, up to its stated size. `ZipFile.read` would inflate all of it first, and only then cut it."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("Other methods cannot be inflated a part at a time.")
    with archive.open(entry) as content:
        return content.read(entry.file_size)


def _too_large() -> ModelFault:
    return ModelFault(say("bundle_too_large", unpacked=MAX_UNPACKED_BYTES // MIB, manifest=MAX_MANIFEST_BYTES // MIB))
