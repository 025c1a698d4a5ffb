from bidwright.store.bundle import Bundle
from bidwright.store.tables import model_versions


def bundle(mark="a"):
    """A bundle for tests that never run its graph."""
    return Bundle("duration", {"mark": mark}, {}, {"model": mark.encode() * 100})


def corrupt(store, name, version):
    """Flip a bit of a stored version, as a bad disk would."""
    packed = bytearray(store.registry.load(name, version).bundle.pack())
    packed[len(packed) // 2] ^= 1
    with store.database.writing() as connection:
        connection.execute(model_versions.update().filter_by(name=name, version=version), {"bundle": bytes(packed)})
