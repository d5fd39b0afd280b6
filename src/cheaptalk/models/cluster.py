"""`local:` models on Dask workers. Only the call travels: the journal stays with the driver."""

import asyncio
from concurrent.futures import CancelledError
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.models import local
from cheaptalk.models.base import Failure, FailureKind, Reply, Request
from cheaptalk.models.spec import ModelSpec

CONCURRENCY = 32
TIMEOUT = 1800


class Cluster:
    def __init__(self, spec: ModelSpec, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                '--cluster needs the cluster extra: in the checkout, pip install ".[cluster]"'
            ) from error
        self._dask: Any = distributed
        self._spec = spec
        self._address = address
        self._client: Any = None
        self._connecting = asyncio.Lock()

    async def ask(self, request: Request) -> Reply:
        body = local.request_body(self._spec, request)
        try:
            client = await self._connected()
            # Not pure: equal prompts are separate samples.
            reply = await client.submit(local.generate, body, pure=False)
        except (OSError, CancelledError, self._dask.KilledWorker) as error:
            kind: FailureKind = "unreachable" if self._client is None else "passing"
            raise Failure(kind, f"cluster at {self._address}: {error}") from error
        except Exception as error:
            raise local.failure_of(error, " on the cluster") from error
        return local.reply_to(request, reply)

    async def _connected(self) -> Any:
        async with self._connecting:
            if self._client is None or self._client.status == "closed":
                self._client = await self._dask.Client(
                    self._address, asynchronous=True, set_as_default=False, timeout=5
                )
        return self._client

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()
