"""Webcams for a machine that has none. They answer as FFmpeg's devices and the V4L2 driver do, faults included."""

import errno
import fcntl
import io
import os
import struct
import time
from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np

FOURCC = {"yuyv422": b"YUYV", "mjpeg": b"MJPG"}
GREY = 140
av_open, os_open, ioctl = av.open, os.open, fcntl.ioctl


@dataclass
class Webcam:
    name: str = "Desk Cam"
    modes: list = field(default_factory=lambda: [("yuyv422", (320, 180), 30)])  # encoding, size, rate
    node: int = 0  # on Linux the next one holds its metadata
    error: int | None = None  # on opening
    silent: bool = False
    garbled: bool = False


def fail(number):
    av.error.err_check(-number)


def log(*pieces):
    for piece in pieces:
        av.logging.log(av.logging.INFO, "device", piece)


class Capture:
    """An open device. Its packets share one buffer, which the driver takes back."""

    def __init__(self, camera, mode, polled, decoder_options):
        self._camera, self._polled = camera, polled
        encoding, (width, height), self._rate = mode
        stored = io.BytesIO()
        with av_open(stored, "w", "nut") as container:
            stream = container.add_stream("mjpeg" if encoding == "mjpeg" else "rawvideo", Fraction(self._rate))
            stream.width, stream.height = width, height
            stream.pix_fmt = "yuvj422p" if encoding == "mjpeg" else encoding
            frame = av.VideoFrame.from_ndarray(np.full((height, width, 3), GREY, np.uint8), "rgb24")
            (packet,) = stream.encode(frame)
            self._picture = bytes(packet)
            container.mux(packet)
        self._container = av_open(io.BytesIO(stored.getvalue()))
        self._stream = self._container.streams.video[0]
        if "video_size" in decoder_options:  # the decoder believes this, whatever the driver chose
            self._stream.width, self._stream.height = map(int, decoder_options["video_size"].split("x"))
        self._buffer, self._count, self._due = bytearray(len(self._picture)), 0, time.monotonic()

    def __getattr__(self, name):
        return None if name == "duration" else getattr(self._container, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def demux(self, *_):
        while True:
            if self._camera.error:
                fail(self._camera.error)
            while self._camera.silent or time.monotonic() < self._due:
                if self._polled:
                    fail(errno.EAGAIN)
                time.sleep(0.002)
            self._buffer[:] = self._picture
            packet = av.Packet(b"junk" if self._camera.garbled else self._buffer)
            packet.stream, packet.time_base = self._stream, self._stream.time_base
            packet.pts = packet.dts = round(self._count / Fraction(self._rate) / self._stream.time_base)
            self._count, self._due = self._count + 1, self._due + 1 / self._rate
            yield packet

    def close(self):
        self._buffer[:] = bytes(len(self._buffer))
        self._container.close()


class Machine:
    """Has a screen and no microphone."""

    def __init__(self, monkeypatch):
        self.cameras, self.opened, self._nodes = [Webcam()], [], {}
        monkeypatch.setattr(av, "open", self._open)
        monkeypatch.setattr(av, "enumerate_input_devices", self._enumerate)
        monkeypatch.setattr(os, "open", self._open_node)
        monkeypatch.setattr(fcntl, "ioctl", self._ioctl)

    def _video_nodes(self):
        return {f"/dev/video{c.node + extra}": (c, not extra) for c in self.cameras for extra in (0, 1)}

    def _enumerate(self, format):
        if format == "dshow":
            fail(errno.EIO)
        names = {node: camera.name for node, (camera, _) in reversed(self._video_nodes().items())}
        if format == "avfoundation":
            names = dict(zip("0123", [*(camera.name for camera in self.cameras), "Capture screen 0"], strict=False))
        return [SimpleNamespace(name=node, description=name, media_types=[]) for node, name in names.items()]

    def _open_node(self, path, *arguments, **options):
        if path not in self._video_nodes():
            return os_open(path, *arguments, **options)
        descriptor = os_open(os.devnull, os.O_RDWR)
        self._nodes[descriptor] = self._video_nodes()[path]
        return descriptor

    def _ioctl(self, descriptor, request, *arguments):
        if request >> 8 & 0xFF != ord("V"):
            return ioctl(descriptor, request, *arguments)
        (camera, captures), (buffer,) = self._nodes[descriptor], arguments
        assert len(bytes(buffer)) == {0: 104, 2: 64, 74: 44, 75: 52}[request & 0xFF]
        if request & 0xFF == 0:
            return struct.pack_into("2I", buffer, 84, 0x84A00001, 0x04200001 if captures else 0x04A00000)
        index, code, *size = struct.unpack_from("I4s2I", buffer)
        modes = [(FOURCC[encoding], size, Fraction(rate)) for encoding, size, rate in camera.modes if captures]
        offset, layout, entries = {
            2: (44, "4s", [(fourcc,) for fourcc, _, _ in modes]),
            74: (8, "3I", [(1, *has) for fourcc, has, _ in modes if fourcc == code]),
            75: (16, "3I", [(1, r.denominator, r.numerator) for c, has, r in modes if (c, *has) == (code, *size)]),
        }[request & 0xFF]
        if index >= len(entries := list(dict.fromkeys(entries))):
            raise OSError(errno.EINVAL, "Invalid argument")
        return struct.pack_into(layout, buffer, offset, *entries[index])

    def _open(self, url, mode=None, format=None, options=None, container_options=None, **others):
        choose = {"v4l2": self._v4l2, "avfoundation": self._avfoundation, "dshow": self._dshow}.get(format)
        if not choose:
            return av_open(url, mode, format=format, options=options, container_options=container_options, **others)
        asked = (options or {}) | (container_options or {})
        size = tuple(map(int, asked["video_size"].split("x"))) if "video_size" in asked else None
        camera, mode = choose(url, asked, size, Fraction(asked.get("framerate", "30000/1001")))
        if camera.error:
            fail(camera.error)
        self.opened.append((url, mode))
        polled = format == "avfoundation" or int(asked.get("fflags", 0)) & 4
        return Capture(camera, mode, polled, options or {})

    def _v4l2(self, url, asked, size, rate):
        """The driver answers with the nearest mode that it has."""
        camera, captures = self._video_nodes()[url]
        if not captures:
            fail(errno.ENOTTY)
        wanted = asked.get("input_format", "yuyv422")
        return camera, min(camera.modes, key=lambda mode: (mode[0] != wanted, mode[1] != size, abs(mode[2] - rate)))

    def _avfoundation(self, url, asked, size, rate):
        if "list_devices" in asked:
            log(
                "AVFoundation video devices:\n",
                *(f"[{d.name}] {d.description}\n" for d in self._enumerate("avfoundation")),
            )
            log("AVFoundation audio devices:\n", "[0] Line In\n")
            fail(errno.EIO)
        camera = self.cameras[int(url.removesuffix(":none"))]
        for mode in camera.modes:
            if size in (None, mode[1]) and abs(mode[2] - rate) < 0.01:
                return camera, mode
        log("Supported modes:\n", *(f"  {w}x{h}@[1.000000 {float(r):f}]fps\n" for _, (w, h), r in camera.modes))
        fail(errno.EIO)

    def _dshow(self, url, asked, size, rate):
        if "list_devices" in asked:
            for camera in self.cameras:
                log(f'"{camera.name}"', " (video", ")", "\n", f'  Alternative name "@device_pnp_{camera.node}"\n')
            log("Could not enumerate audio only devices (or none found).\n")
            fail(errno.EIO)
        (camera,) = (camera for camera in self.cameras if url == f"video=@device_pnp_{camera.node}")
        for mode in camera.modes:
            encoding, (width, height), interval = mode[0], mode[1], int(10**7 / Fraction(mode[2]))
            if "list_options" in asked:
                both = f"s={width}x{height} fps={10**7 / interval:g}"
                log(
                    f"  {'vcodec' if encoding == 'mjpeg' else 'pixel_format'}={encoding}",
                    f"  min {both} max {both}",
                    "\n",
                )
            elif size in (None, mode[1]) and ("framerate" not in asked or int(10**7 / rate) == interval):
                return camera, mode
        fail(errno.EIO)
