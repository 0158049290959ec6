"""Deinterlacing, with one frame out for each frame in."""

from collections.abc import Iterator
from fractions import Fraction

import av
from av.video.stream import VideoStream


def deinterlaced(frames: Iterator[av.VideoFrame], stream: VideoStream) -> Iterator[av.VideoFrame]:
    graph, shape = None, None
    for frame in frames:
        if graph and shape != (frame.width, frame.height, frame.format.name):
            yield from _filtered(graph, None)
            graph = None
        if frame.interlaced_frame and not graph:
            graph, shape = _deinterlacer(frame, stream), (frame.width, frame.height, frame.format.name)
        yield from _filtered(graph, frame) if graph else (frame,)
    if graph:
        yield from _filtered(graph, None)


def _deinterlacer(frame: av.VideoFrame, stream: VideoStream) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=stream.time_base or Fraction(1, 25)
    )
    bwdif = graph.add("bwdif", "mode=send_frame:deint=interlaced")
    graph.link_nodes(source, bwdif, graph.add("buffersink")).configure()
    return graph


def _filtered(graph: av.filter.Graph, frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
    graph.vpush(frame)
    try:
        while True:
            yield graph.vpull()
    except (av.BlockingIOError, av.EOFError):
        return
