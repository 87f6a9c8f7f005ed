"""Sends the commands of a batch straight down a connection.

redis-py's pool, hooks and encoder cost more than Redis takes to answer: a third of a small batch's Python calls.
"""

import os
from collections import defaultdict
from typing import Any

import hiredis
from redis import Redis
from redis.exceptions import ConnectionError, ReadOnlyError, ResponseError


class Shortcut:
    """For one server or a Sentinel group, and for commands whose replies need no parsing."""

    def __init__(self, client: Redis) -> None:
        self._client = client
        self._idle_by_process: defaultdict[int, list[Any]] = defaultdict(list)

    def execute_command(self, *command: Any) -> Any:
        idle, pool = self._idle_by_process[os.getpid()], self._client.connection_pool
        try:
            connection = idle.pop()
        except IndexError:
            connection = pool.get_connection()
        try:
            connection.send_packed_command([hiredis.pack_command(command)], check_health=False)
            reply = connection.read_response()
        except BaseException as error:
            # A stale connection or a failover. The client reconnects, and a resend is safe.
            lost = isinstance(error, ConnectionError | ReadOnlyError)
            if lost or not isinstance(error, ResponseError):
                connection.disconnect()
            pool.release(connection)
            if lost:
                return self._client.execute_command(*command)
            raise
        idle.append(connection)
        return reply
