"""Blanks what cameras write between H.264 and HEVC pictures: their model, and their place."""

import re
from collections.abc import Iterator

import av

USER_DATA = 5
# Bytes under 4 stay, as they take part in the stream's escapes.
BLANK = bytes(range(4)) + b" " * 252
# The header of a unit of supplemental information (SEI).
HEADERS = {"h264": rb"\x06", "hevc": rb"[\x4e\x50]\x01"}


class NoteBlanker:
    """Works in place. Other messages stay: they tell colour, orientation and where to begin."""

    def __init__(self, codec: av.CodecContext) -> None:
        header = HEADERS[codec.name]
        setup = bytearray(codec.extradata or b"")
        # MP4 and Matroska put each unit's length before it; the rest put a start code.
        has_lengths = setup[:1] == b"\1" and len(setup) > (place := 4 if header == rb"\x06" else 21)
        self._length_bytes = (setup[place] & 3) + 1 if has_lengths else 0
        self._header = re.compile(header)
        self._after_start_code = re.compile(rb"(?s)\x00\x00\x01%s(.*?)(?=\x00\x00\x01|\Z)" % header)
        if not has_lengths:
            self.blank(memoryview(setup))
        elif codec.name == "hevc":
            for found in re.finditer(rb"(?s)(..)%s(?=\x05)" % header, bytes(setup)):
                end = found.end(1) + int.from_bytes(found[1])
                _blank_user_data(memoryview(setup)[found.end() : end])
        self.setup = bytes(setup)

    def blank(self, packet: memoryview) -> None:
        for start, end in list(self._messages(packet)):
            _blank_user_data(packet[start:end])

    def _messages(self, packet: memoryview) -> Iterator[tuple[int, int]]:
        if not self._length_bytes:
            yield from (found.span(1) for found in self._after_start_code.finditer(packet))
            return
        end = 0
        while (start := end + self._length_bytes) < len(packet):
            # After an empty unit there is only padding.
            if not (length := int.from_bytes(packet[end:start])):
                return
            end = start + length
            if header := self._header.match(packet, start):
                yield header.end(), end


def _blank_user_data(unit: memoryview) -> None:
    plain, place = bytes(unit).replace(b"\0\0\3", b"\0\0"), 0
    blanked = bytearray(plain)
    # A message is its type, its size and its content. Each number goes on while its bytes are 255.
    for _ in range(100):
        if not (head := re.compile(rb"(\xff*+[^\xff])(\xff*+[^\xff])").match(plain, place)):
            break
        start, place = head.end(), head.end() + sum(head[2])
        if sum(head[1]) == USER_DATA:
            blanked[start:place] = plain[start:place].translate(BLANK)
    read = 0
    runs = []
    for run in bytes(unit).split(b"\0\0\3"):
        runs.append(blanked[read : read + len(run)])
        read += len(run) + 2
    unit[:] = b"\0\0\3".join(runs)
