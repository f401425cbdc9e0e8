"""The frames that the runner and the keeper exchange: a kind, a channel and a payload."""

import struct

HEADER = struct.Struct("<BII")
CHUNK = 1 << 18
MAX_PAYLOAD = 1 << 24

# Requests. Each is answered on its channel by DONE, or by FAILED with the reason.
SPAWN = 1  # folder, number of arguments, arguments, variables. Stdin is this channel, stdout and stderr the next two.
LISTEN = 2  # port
KILL = 3
PUT = 4  # ends the FOLDER, ENTRY and DATA frames that came before it on its channel
GET = 5  # folder, byte budget. The known entries came before it; those that differ come back before DONE.
DONE = 6
FAILED = 7

DATA = 8  # bytes of a stream or file; none at all mean its end
ENTRY = 9  # path, kind, "x" if executable, size, identity. The runner lists many in one. The files' DATA follows.
EXIT = 10  # exit code
OPEN = 11  # port. A connection to it, on a channel of the keeper's choosing
LEFT_OUT = 12  # path, reason
FOLDER = 13  # the folder that the entries of a PUT go into
LIMIT = 14  # the name of a limit that was reached; every process is then killed
CONNECT = 15  # port. A connection to it, on a channel of the runner's choosing. If it fails, its DATA ends at once.
PAUSE = 20  # A request: "1" to stop every process where it is, or "0" to let them go on.

# Requests to a writable system.
USER = 16  # the user of its commands, the cap on disk. That user's name and home folder come back as DATA.
MARK = 17  # paths whose changes do not count. Changes count from here.
PACK = 18  # byte budget. The changes come back as the DATA of one tar archive, and LEFT_OUT.
UNPACK = 19  # the path of such an archive

FIRST_CONNECTION, FIRST_INWARD = 2 << 30, 3 << 30


def pack(kind: int, channel: int, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, channel, len(payload)) + payload


def join(*fields: bytes) -> bytes:
    return b"\0".join(fields)


class Unpacker:
    """Turns a byte stream, cut anywhere, into frames."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[tuple[int, int, bytes]]:
        buffer, frames, start = self._buffer, [], 0
        buffer += data
        while len(buffer) - start >= HEADER.size:
            kind, channel, size = HEADER.unpack_from(buffer, start)
            if size > MAX_PAYLOAD:
                raise ValueError(f"a frame of {size} bytes")
            end = start + HEADER.size + size
            if end > len(buffer):
                break
            frames.append((kind, channel, bytes(buffer[end - size : end])))
            start = end
        del buffer[:start]
        return frames
