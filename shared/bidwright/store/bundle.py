"""A model as one file: a zip of a JSON manifest and ONNX graphs, with no pickle in it."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any, Literal, Self

from bidwright.schemas.errors import ModelFault

FORMAT = 1
SUFFIX = ".bwmodel"
MAX_UNPACKED_BYTES = 256 * 2**20

Service = Literal["selector", "duration"]


@dataclass(frozen=True)
class Bundle:
    service: Service
    card: dict[str, Any]
    """What the model learned from and how well it does. It is shown to users."""
    spec: dict[str, Any]
    """What the service needs, beside the graphs, to run the model."""
    graphs: dict[str, bytes]

    @property
    def checksum(self) -> str:
        return hashlib.sha256(json.dumps(self._manifest(), sort_keys=True).encode()).hexdigest()

    def pack(self) -> bytes:
        manifest = json.dumps({**self._manifest(), "checksum": self.checksum}, indent=1, allow_nan=False)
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
                if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise ModelFault(f"A model bundle may unpack to {MAX_UNPACKED_BYTES // 2**20} MiB at most.")
                manifest = json.loads(archive.read("manifest.json"))
                if manifest["format"] > FORMAT:
                    raise ModelFault("This model bundle is from a later release of Bidwright: upgrade to open it.")
                graphs = {name: archive.read(f"{name}.onnx") for name in manifest["graphs"]}
                bundle = cls(manifest["service"], manifest["card"], manifest["spec"], graphs)
                intact = bundle.checksum == manifest["checksum"]
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise ModelFault("This is not a Bidwright model bundle, or it is damaged.") from error
        if not intact:
            raise ModelFault("This model bundle does not match its checksum: it was damaged or edited.")
        return bundle

    def _manifest(self) -> dict[str, Any]:
        digests = {name: hashlib.sha256(graph).hexdigest() for name, graph in self.graphs.items()}
        described = {"format": FORMAT, "service": self.service, "card": self.card, "spec": self.spec, "graphs": digests}
        # Through JSON once, so that the checksum is that of what will be read back.
        return dict(json.loads(json.dumps(described)))
