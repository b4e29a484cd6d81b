// Plays a few seconds of a recording or, where there is only MIDI or a score, of its notes.
let context;
export let stopPlaying = () => {};

function fromRecording(media, start, end, done) {
  const check = () => media.currentTime >= Math.min(end, media.duration) && done(true);
  const interrupted = () => media.paused && done(media.ended);
  media.addEventListener("timeupdate", check);
  media.addEventListener("pause", interrupted);
  media.scrollIntoView({ block: "nearest", behavior: "smooth" });
  media.currentTime = start;
  media.play().catch(() => done(false));
  return () => {
    media.removeEventListener("timeupdate", check);
    media.removeEventListener("pause", interrupted);
    media.pause();
  };
}

function fromNotes(notes, start, end, done) {
  const output = new GainNode(context, { gain: 0.15 }), zero = context.currentTime - start;
  output.connect(context.destination);
  for (const [onset, offset, pitch] of notes.filter(([onset]) => onset >= start && onset < end)) {
    const tone = new OscillatorNode(context, { type: "triangle", frequency: 440 * 2 ** ((pitch - 69) / 12) });
    const level = new GainNode(context);
    level.gain.setTargetAtTime(0, zero + onset, 0.5).setTargetAtTime(0, zero + offset, 0.03);
    tone.connect(level).connect(output);
    tone.start(zero + onset);
    tone.stop(zero + offset + 0.2);
  }
  const timer = setTimeout(() => done(true), 1000 * (end - start));
  return () => { clearTimeout(timer); output.disconnect(); };
}

// Safari lets sound start only in a tap, so whatever will play later is woken in that tap.
export function wake(media) {
  if (!media) return (context ??= new AudioContext()).resume();
  media.play().catch(() => {});
  media.pause();
}

// Resolves to whether it played to its end.
export function playSpot({ media, notes }, start, end) {
  stopPlaying();
  return new Promise((resolve) => {
    const done = (finished) => { stopPlaying = () => {}; stop(); resolve(finished); };
    const stop = (media ? fromRecording : fromNotes)(media ?? notes, Math.max(0, start), end, done);
    stopPlaying = () => done(false);
  });
}
