"""NASA's archive of GCN Circulars: a tar with a JSON file for each, or a copy with one a line."""

import gzip
import io
import json
import re
import tarfile
import zlib
from pathlib import Path
from typing import Any

from grbz_infer.errors import InputError
from grbz_infer.readers.kinds import is_tar

_END_OF_TAR = bytes(2 * tarfile.BLOCKSIZE)
_CIRCULAR_FILE = re.compile(r"(?:^|/)[^./][^/]*\.json\Z")


def circulars_in_tar(data: bytes) -> list[dict[str, Any]]:
    """The circulars, in the order of their numbers."""
    if not data.endswith(_END_OF_TAR):  # tarfile takes a cut between two files for the end
        raise InputError("it is a truncated tar file")
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        records = [
            json.loads(data[member.offset_data : member.offset_data + member.size])
            for member in tar
            # macOS adds a hidden file beside each that it packs.
            if member.isfile() and _CIRCULAR_FILE.search(member.name)
        ]
    if not records or not all(isinstance(each, dict) and "circularId" in each for each in records):
        raise InputError("it is a tar file, but not GCN's archive.json.tar.gz; unpack it")
    return sorted(records, key=lambda record: float(record["circularId"]))


def read_archive(path: Path) -> list[dict[str, Any]]:
    """Every circular in a gzipped archive of either form."""
    try:
        data = gzip.decompress(path.read_bytes())
        return circulars_in_tar(data) if is_tar(data) else list(map(json.loads, data.splitlines()))
    except (OSError, EOFError, ValueError, InputError, tarfile.TarError, zlib.error) as error:
        raise InputError(f"{path} is not a whole archive of circulars ({error!r})") from error
