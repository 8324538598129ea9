"""Files in and out. An upload goes straight to the data folder, never through memory or /tmp."""

import hashlib
import re
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import quote
from uuid import UUID

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from stepthree.records.errors import InputError
from stepthree_backend.actor import Actor
from stepthree_backend.datasets.schemas import DatasetView
from stepthree_backend.datasets.service import check_may_upload, create_dataset
from stepthree_backend.errors import TooLargeError
from stepthree_backend.files.store import Download, seal

FORM_OVERHEAD = 2**14
"""Room for the boundaries and headers around the file."""
HOW_TO_SEND = "Send one file as multipart/form-data, in the field `file`."


def send_download(download: Download) -> StreamingResponse:
    def chunks() -> Iterator[bytes]:
        with download.file as file:
            while chunk := file.read(2**20):
                yield chunk

    name = quote(download.filename)
    named = f'filename="{name}"' if name == download.filename else f"filename*=utf-8''{name}"
    headers = {"Content-Disposition": f"attachment; {named}", "Content-Length": str(download.size)}
    return StreamingResponse(chunks(), media_type=download.media_type, headers=headers)


async def receive_upload(request: Request, actor: Actor, case_id: UUID) -> DatasetView:
    """Take the form field `file` as a new dataset. The route must declare no body of its own."""
    await run_in_threadpool(check_may_upload, actor, case_id)
    limit = actor.deployment.config.max_upload_bytes
    if int(request.headers.get("content-length", 0)) > limit + FORM_OVERHEAD:
        raise _too_large(limit)
    media_type, parameters = parse_options_header(request.headers.get("content-type"))
    if media_type != b"multipart/form-data" or not parameters.get(b"boundary"):
        raise InputError(HOW_TO_SEND)

    request.state.is_upload = True
    with actor.deployment.files.scratch(case_id) as folder:
        path = folder / "upload"
        with path.open("wb") as file:
            field = _FileField(file, limit)
            try:
                parser = field.parser(parameters[b"boundary"])
                received = 0
                async for chunk in request.stream():
                    received += len(chunk)
                    if received > limit + FORM_OVERHEAD:
                        raise _too_large(limit)
                    await run_in_threadpool(parser.write, chunk)
            except FormParserError:
                raise InputError(f"The form is malformed. {HOW_TO_SEND}") from None
        name = field.checked_name()
        sealed = await run_in_threadpool(seal, path, field.digest.hexdigest())
        return await run_in_threadpool(create_dataset, actor, case_id, name, sealed)


class _FileField:
    """Writes and hashes the one field as the parser meets it."""

    def __init__(self, file: BinaryIO, limit: int) -> None:
        self.file, self.limit = file, limit
        self.digest = hashlib.sha256()
        self.name: str | None = None
        self.header, self.inside, self.complete = b"", False, False

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_header_field": self._header_text,
                "on_header_value": self._header_text,
                "on_header_end": self._header_end,
                "on_part_data": self._data,
                "on_part_end": lambda: setattr(self, "inside", False),
                "on_end": lambda: setattr(self, "complete", True),
            },
        )

    def checked_name(self) -> str:
        if not self.complete:
            raise InputError("The upload stopped before its end. Send the file again.")
        if not self.name:
            raise InputError(f"No file was chosen. {HOW_TO_SEND}")
        if self.digest.digest() == hashlib.sha256().digest():
            raise InputError(f"{self.name} is empty. Choose a file that holds a table.")
        return self.name

    def _header_text(self, data: bytes, start: int, end: int) -> None:
        self.header += data[start:end]

    def _header_end(self) -> None:
        header, self.header = self.header, b""
        parameters = parse_options_header(header)[1]
        if header.lower().startswith(b"content-disposition") and parameters.get(b"name") == b"file":
            if self.name is not None:
                raise InputError(f"The form holds several files. {HOW_TO_SEND}")
            name = re.split(r"[/\\]", parameters.get(b"filename", b"").decode(errors="replace"))[-1]
            self.name, self.inside = re.sub(r"[\x00-\x1f\x7f]", "", name).strip()[-200:], True

    def _data(self, data: bytes, start: int, end: int) -> None:
        if self.inside:
            if self.file.tell() + end - start > self.limit:
                raise _too_large(self.limit)
            self.digest.update(data[start:end])
            self.file.write(data[start:end])


def _too_large(limit: int) -> TooLargeError:
    return TooLargeError(
        f"The file is larger than the limit of {limit / 10**6:,.0f} MB. "
        "Compress it with zip or gzip, save it as Parquet, or remove the columns that are not needed."
    )
