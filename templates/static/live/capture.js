// The camera and the microphone, as the records that docs/live.md describes.
import { CAMERA, PIANO_SOUND } from "../recorder.js";

const PICTURE = 1, SOUND = 2, FPS = 15, LONGER_SIDE = 640, QUALITY = 0.75;

function record(kind, value, payload) {
  const bytes = new Uint8Array(9 + payload.byteLength), header = new DataView(bytes.buffer);
  header.setUint8(0, kind);
  header.setUint32(1, value, true);
  header.setUint32(5, payload.byteLength, true);
  bytes.set(new Uint8Array(payload), 9);
  return bytes;
}

// Call it from a click, or iOS keeps the sound off. Resolves to null if a device can't be opened.
export async function capture(video, { wantsPicture, onRecord }) {
  const context = new AudioContext();
  const stream = await navigator.mediaDevices?.getUserMedia({ audio: PIANO_SOUND, video: { ...CAMERA, facingMode: "user" } }).catch(() => null);
  if (!stream) return context.close().then(() => null);
  await Object.assign(video, { srcObject: stream, muted: true }).play();
  await context.audioWorklet.addModule(new URL("samples.js", import.meta.url));
  const samples = new AudioWorkletNode(context, "samples", { channelCount: 1, channelCountMode: "explicit" });
  context.createMediaStreamSource(stream).connect(samples).connect(context.destination);
  context.resume();

  const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
  let began, isEncoding = false;
  function restartClock() {
    const scale = LONGER_SIDE / Math.max(video.videoWidth, video.videoHeight);
    const even = (side) => 2 * Math.round(side * scale / 2);
    Object.assign(canvas, { width: even(video.videoWidth), height: even(video.videoHeight) });
    began = null;
  }
  restartClock();
  samples.port.onmessage = ({ data }) => {
    began ??= data.began;
    onRecord(record(SOUND, context.sampleRate, data.pcm.buffer));
  };
  const timer = setInterval(() => {
    if (began === null || isEncoding || !wantsPicture()) return;
    // If the phone is turned, its picture is fitted into the size that the recording has.
    const scale = Math.min(canvas.width / video.videoWidth, canvas.height / video.videoHeight);
    const [width, height] = [video.videoWidth * scale, video.videoHeight * scale];
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(video, (canvas.width - width) / 2, (canvas.height - height) / 2, width, height);
    const clock = began, time = Math.max(0, Math.round(1000 * (context.currentTime - began)));
    isEncoding = true;
    canvas.toBlob(async (jpeg) => {
      const bytes = await jpeg?.arrayBuffer();
      isEncoding = false;
      if (bytes && clock === began) onRecord(record(PICTURE, time, bytes));
    }, "image/jpeg", QUALITY);
  }, 1000 / FPS);

  const awake = navigator.wakeLock?.request().catch(() => null);
  function stop() {
    clearInterval(timer);
    samples.port.onmessage = null;
    stream.getTracks().forEach((track) => track.stop());
    if (context.state !== "closed") context.close();
    awake?.then((lock) => lock?.release());
  }
  return { size: canvas, restartClock, stop };
}
