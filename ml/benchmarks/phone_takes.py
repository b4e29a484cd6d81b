"""Takes at the sizes and bit rates that phones record, made once from a real clip."""

from dataclasses import dataclass
from pathlib import Path

from ml.benchmarks.running import EVAL, ffmpeg

FOLDER = Path(__file__).parents[2] / ".cache" / "phone-takes"
SOURCE = EVAL / "video" / "scarlatti.mp4"
ENCODERS = {
    "H.264": "-c:v libx264 -preset veryfast -bf 0",
    "HEVC": "-c:v libx265 -preset ultrafast -x265-params log-level=none:bframes=3 -tag:v hvc1",
}


@dataclass(frozen=True)
class PhoneTake:
    height: int
    fps: int
    codec: str
    megabits: float
    seconds: int = 60
    # Encoding is slow, so the picture repeats after this long while the sound goes on.
    loop_seconds: int = 5

    def __str__(self) -> str:
        return f"{self.height}p{self.fps} {self.codec}, {self.megabits} Mbit/s, {self.seconds} s"

    def file(self) -> Path:
        path = FOLDER / f"{'-'.join(map(str, vars(self).values()))}.mp4"
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            loop, partial = FOLDER / "loop.mp4", FOLDER / "partial.mp4"
            # Without a sensor's noise, an enlarged picture would be too easy to decode.
            picture = f"scale=-2:{self.height},fps={self.fps},noise=alls=4:allf=t"
            options = f"-t {self.loop_seconds} -an -vf {picture} -b:v {self.megabits}M"
            ffmpeg("-ss", "5", "-i", SOURCE, *f"{options} {ENCODERS[self.codec]}".split(), loop)
            again = ("-stream_loop", "-1", "-i")
            tracks = f"-map 0:v -map 1:a -t {self.seconds} -c:v copy -ar 48000"
            ffmpeg(*again, loop, *again, SOURCE, *tracks.split(), partial)
            partial.rename(path)
            loop.unlink()
        return path


TAKES = (
    PhoneTake(360, 30, "H.264", 1, loop_seconds=30),
    PhoneTake(1080, 30, "H.264", 16),
    PhoneTake(1080, 60, "H.264", 24),
    PhoneTake(1080, 30, "HEVC", 8),
    PhoneTake(1080, 60, "HEVC", 12),
    PhoneTake(2160, 60, "HEVC", 50, seconds=5, loop_seconds=1),
)
