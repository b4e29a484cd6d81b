// Records in the browser, after a count-in, and puts the result in its form's file field.
import { clock } from "./svg.js";

// A browser's care for speech ruins a piano's sound.
export const PIANO_SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
export const CAMERA = { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 720 } };
const nextSteps = new WeakMap();

export const noDevice = () => (isSecureContext
  ? gettext("The camera or microphone couldn't be opened. Allow them, or send a file instead.")
  : gettext("A browser opens the camera only on an https address. Send a file instead."));

export async function toggleRecorder(box) {
  const step = nextSteps.get(box) ?? open;
  nextSteps.set(box, () => {});
  await step(box);
}

function show(box, label, status, next) {
  box.querySelector("button").textContent = label;
  box.querySelector("[role=status]").textContent = status;
  nextSteps.set(box, next);
}

async function open(box) {
  const hasPicture = !("soundOnly" in box.dataset), video = box.querySelector("video");
  const stream = await navigator.mediaDevices?.getUserMedia({ audio: PIANO_SOUND, video: hasPicture && CAMERA }).catch(() => null);
  if (!stream) return show(box, gettext("Record here"), noDevice(), open);
  if (!hasPicture) return record(box, stream);
  Object.assign(video, { srcObject: stream, muted: true, controls: false, hidden: false }).play();
  show(box, gettext("Start"), gettext("Can you see both hands?"), () => record(box, stream));
}

function record(box, stream) {
  const recorder = new MediaRecorder(stream), chunks = [], metronome = box.querySelector("[data-tempo]");
  const began = Date.now(), beats = +box.dataset.beats;
  const stopClicks = metronome ? click(+metronome.dataset.tempo, beats, metronome.checked) : () => {};
  const countIn = metronome ? beats * 60 / metronome.dataset.tempo : 0;
  const tell = () => {
    const seconds = (Date.now() - began) / 1000;
    const status = seconds < countIn ? interpolate(gettext("Count in: %s"), [1 + Math.floor(beats * seconds / countIn)]) : `● ${clock(seconds - countIn)}`;
    show(box, gettext("Stop"), status, () => recorder.stop());
  };
  const timer = setInterval(tell, 100), form = box.closest("form");
  form.querySelector("button:not([type=button])").disabled = true;
  recorder.ondataavailable = ({ data }) => chunks.push(data);
  recorder.onstop = () => {
    clearInterval(timer);
    stopClicks();
    stream.getTracks().forEach((track) => track.stop());
    keep(box, new File(chunks, "recording", { type: chunks[0]?.type }));
    form.querySelector("button:not([type=button])").disabled = false;
    if ("sendAtOnce" in box.dataset) form.requestSubmit();
  };
  recorder.start(1000);
  tell();
}

function keep(box, file) {
  const files = new DataTransfer(), input = box.closest("form")[box.dataset.recorder];
  files.items.add(file);
  input.files = files.files;
  input.dispatchEvent(new Event("change"));
  Object.assign(box.querySelector("video"), { srcObject: null, src: URL.createObjectURL(file), muted: false, controls: true, hidden: false });
  show(box, gettext("Record again"), gettext("Recorded. Send it when you are ready."), open);
}

// Ticks of noise, which have no pitch to be taken for a note. Returns what stops them.
function click(tempo, beats, goesOn) {
  const context = new AudioContext(), length = Math.round(context.sampleRate * beats * 60 / tempo);
  const bar = new AudioBuffer({ length, sampleRate: context.sampleRate }), samples = bar.getChannelData(0);
  for (let beat = 0; beat < beats; beat++) {
    for (let at = 0; at < 600; at++) samples[Math.round(length * beat / beats) + at] = (Math.random() * 2 - 1) * Math.exp(-at / 120) * (beat ? 0.4 : 0.9);
  }
  const source = new AudioBufferSourceNode(context, { buffer: bar, loop: goesOn });
  source.connect(context.destination);
  source.start();
  return () => context.close();
}
