// Keeps the teacher's video at the same place in the music as the pupil's.
const MOST_DRIFT = 0.25;

// The reference's time, and its seconds for each of the take's.
function toReference(passages, time) {
  const passage = passages.findLast(([[start]]) => start <= time) ?? passages[0];
  const after = passage.findIndex(([moment]) => moment > time);
  if (after < 1) {
    const [moment, there] = passage.at(after);
    return [there + time - moment, 1];
  }
  const [[from, fromThere], [to, toThere]] = passage.slice(after - 1, after + 1), pace = (toThere - fromThere) / (to - from);
  return [fromThere + (time - from) * pace, pace];
}

export function offerTogether(controls, take, teacher, passages) {
  const button = controls.querySelector("button"), speed = controls.querySelector("select");
  const isOn = () => button.ariaPressed === "true";

  function follow() {
    if (!isOn()) return;
    const [there, pace] = toReference(passages, take.currentTime), behind = Math.max(0, there) - teacher.currentTime;
    if (Math.abs(behind) > (take.paused ? 0.02 : MOST_DRIFT) && !teacher.seeking) teacher.currentTime = Math.max(0, there);
    teacher.playbackRate = Math.min(4, Math.max(0.1, take.playbackRate * (pace + 2 * Math.max(-MOST_DRIFT, Math.min(MOST_DRIFT, behind)))));
    if (take.paused || there > teacher.duration) teacher.pause(); else teacher.play().catch(() => {});
  }

  function turn(on) {
    button.ariaPressed = teacher.muted = on;
    teacher.playbackRate = +speed.value;
  }

  button.onclick = () => {
    turn(!isOn());
    if (isOn()) take.play(); else [take, teacher].forEach((media) => media.pause());
    follow();
  };
  speed.onchange = () => { take.playbackRate = teacher.playbackRate = +speed.value; };
  for (const event of ["timeupdate", "pause", "seeked"]) take.addEventListener(event, follow);
  return () => turn(false);
}
