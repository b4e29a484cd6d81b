// A piano roll of the take over the reference, on the take's clock, with its tempo below.
import { add, clock, curve } from "./svg.js";

const ROW = 11, MARGIN = 34, TEMPO_HEIGHT = 60;

// A piano that is a semitone out sounds one key and is played on another.
export const keyOf = (result, pitch) => pitch - (Math.abs(result.shift) === 1 ? result.shift : 0);
export const nameOf = (result, key) => result.noteNames[key % 12] + (Math.floor(key / 12) - 1);

function toTake(passage, time) {
  if (passage.length === 1) return passage[0][0] + time - passage[0][1];
  const after = Math.min(passage.length - 1, Math.max(1, passage.findLastIndex(([, there]) => there <= time) + 1));
  const [[from, fromThere], [to, toThere]] = passage.slice(after - 1, after + 1);
  return from + (time - fromThere) * (to - from) / Math.max(toThere - fromThere, 0.001);
}

export function drawRoll(holder, result, notes, onNote) {
  const wanted = result.passages.flatMap((passage) => notes.reference
    .filter(([onset]) => onset > passage[0][1] - 0.05 && onset < passage.at(-1)[1] + 0.05)
    .map(([onset, offset, pitch]) => [toTake(passage, onset), toTake(passage, offset), pitch + result.shift]));
  const missed = result.findings.filter(({ kind }) => kind === "missed_note");
  const keys = [...new Set([...wanted, ...notes.take].map(([, , pitch]) => keyOf(result, pitch)))];
  const top = Math.max(...keys) + 2, rollHeight = (top - Math.min(...keys) + 2) * ROW;
  const perSecond = Math.max(45, (holder.clientWidth - MARGIN) / result.duration);
  const x = (time) => MARGIN + time * perSecond, y = (key) => (top - key) * ROW;
  const width = x(result.duration), height = rollHeight + TEMPO_HEIGHT + 16;
  const svg = add(holder, "svg", { width, height });

  const rule = (level, label) => {
    add(svg, "line", { class: "grid", x1: MARGIN, x2: width, y1: level, y2: level });
    add(svg, "text", { x: 0, y: level + 4 }, label);
  };
  for (let key = 0; key < top; key += 12) if (y(key) < rollHeight) rule(y(key) + ROW / 2, nameOf(result, key));
  for (let time = 0; time < result.duration; time += 5) add(svg, "text", { x: x(time), y: height - 2 }, clock(time));

  const bar = (kind, onset, offset, key, inset) => add(svg, "rect", {
    class: kind, rx: 2, x: x(onset), y: y(key) + inset, width: Math.max(8, x(offset) - x(onset) - 1), height: ROW - 2 * inset,
  });
  for (const [onset, offset, pitch] of wanted) bar("wanted", onset, offset, keyOf(result, pitch), 0);
  for (const { time, expected } of missed) bar("missed", time, time + 0.3, expected, 0);
  for (const note of notes.take) {
    const [onset, offset, pitch] = note, key = keyOf(result, pitch);
    const finding = result.findings.find((found) => found.group === "notes" && found.pitch === key && Math.abs(found.time - onset) < 0.002);
    const isWanted = wanted.some(([due, , wantedPitch]) => wantedPitch === pitch && Math.abs(due - onset) < 0.25);
    const kind = finding ? "notes" : isWanted ? "" : "practice";
    const drawn = bar(`played ${kind}`, onset, offset, key, 1), choose = () => onNote(note, finding ?? { kind: isWanted ? "correct" : "not_judged" });
    Object.entries({ role: "button", tabindex: -1, "aria-label": `${nameOf(result, key)}, ${clock(onset)}` }).forEach((pair) => drawn.setAttribute(...pair));
    Object.assign(drawn, { onclick: choose, onkeydown: (event) => event.key === "Enter" && choose() });
    const label = finding ? "×" : result.fingers.find((touch) => touch.pitch === pitch && Math.abs(touch.time - onset) < 0.002)?.finger;
    if (label) add(svg, "text", { class: "on-note", x: x(onset) + 2, y: y(key) + ROW - 2 }, label);
  }

  holder.onkeydown = (event) => {
    const played = [...svg.querySelectorAll(".played")], step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step) played[played.indexOf(document.activeElement) + step]?.focus();
  };

  if (result.tempo.length) {
    const usual = result.tempo.map(([, speed]) => speed).sort((a, b) => a - b)[result.tempo.length >> 1];
    const middle = rollHeight + TEMPO_HEIGHT / 2;
    rule(middle, gettext("pace"));
    curve(svg, result.tempo.map(([time, speed]) => [x(time), middle - TEMPO_HEIGHT / 2 * Math.tanh(2 * Math.log(speed / usual))]));
  }
}
