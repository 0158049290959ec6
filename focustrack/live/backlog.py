"""How much of what was sent a viewer has yet to take. A socket hides that, and can hold seconds of pictures."""

import ipaddress
import socket
import struct
import sys
from contextlib import suppress

Address = tuple[str, int]
# From sock_diag(7).
_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST, _ANY = 4, 20, 1, 0xFFFFFFFF
_QUEUES_AT = 72  # `idiag_rqueue` and `idiag_wqueue`, in an answer


def backlog(ours: Address, theirs: Address) -> int:
    """Bytes that a viewer on this machine has not read, or that have not reached another. Only Linux tells."""
    if local := _queues(theirs, ours):
        return local[0]
    return (_queues(ours, theirs) or (0, 0))[1]


def _queues(near: Address, far: Address) -> tuple[int, ...] | None:
    """The unread and the unacknowledged bytes of the socket at `near`, if there is one."""
    if sys.platform == "linux":
        hosts = [ipaddress.ip_address(host).packed for host, _ in (near, far)]
        family = socket.AF_INET if len(hosts[0]) == 4 else socket.AF_INET6
        query = struct.pack("=BBxxI", family, socket.IPPROTO_TCP, _ANY)
        query += struct.pack("!HH16s16sIII", near[1], far[1], *hosts, 0, _ANY, _ANY)
        with suppress(OSError), socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(struct.pack("=IHH8x", 16 + len(query), _BY_FAMILY, _REQUEST) + query)
            answer = kernel.recv(4096, socket.MSG_DONTWAIT)
            if struct.unpack_from("=H", answer, 4)[0] == _BY_FAMILY:
                return struct.unpack_from("=II", answer, _QUEUES_AT)
    return None
