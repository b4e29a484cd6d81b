// Plays the part of the reference that was set, slowed or looped.
import { get } from "./api.js";
import { playSpot, stopPlaying, wake } from "./spots.js";

export function offerPractice(controls) {
  const media = document.getElementById("reference"), button = controls.querySelector("button");
  const speed = controls.querySelector("[name=speed]"), loop = controls.querySelector("[name=loop]");
  const start = +controls.dataset.start, end = +controls.dataset.end;
  if (media) {
    speed.onchange = () => { media.playbackRate = +speed.value; };
    media.ontimeupdate = () => {
      if (loop.checked && media.currentTime >= Math.min(end, media.duration)) Object.assign(media, { currentTime: start }).play();
    };
    return;
  }
  let isPlaying = false;
  button.onclick = async () => {
    if (isPlaying) return stopPlaying();
    wake();
    const label = button.textContent, { notes } = await get(controls.dataset.practice);
    [isPlaying, button.textContent] = [true, gettext("Stop")];
    const slowed = () => ({ notes: notes.map(([onset, offset, pitch]) => [onset / speed.value, offset / speed.value, pitch]) });
    while (await playSpot(slowed(), start / speed.value, end / speed.value) && loop.checked);
    [isPlaying, button.textContent] = [false, label];
  };
}
