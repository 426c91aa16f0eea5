"""The hive's server on a thread of the calling process."""

import asyncio
import socket
import threading
from typing import Any

from bhived_server.http.serving.server import Server


class ThreadedServer(Server):
    """Stops at once, where uvicorn polls and lingers for a fifth of a second."""

    def start(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=[self.serve()], name="hive", daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._loop.close()

    def drop_connections(self, client_port: int | None = None) -> None:
        connections: list[Any] = list(self.server_state.connections)
        for connection in connections:
            if client_port is None or (connection.client and connection.client[1] == client_port):
                connection.transport.abort()

    async def main_loop(self) -> None:
        await self._stopping.wait()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.stop_accepting()
        while self.server_state.connections or len(asyncio.all_tasks()) > 1:
            self.drop_connections()
            await asyncio.sleep(0.001)
