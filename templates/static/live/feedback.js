// What the pupil is shown while playing.
import { paintHands } from "../hands.js";

const SHOWN_NOTES = 12, MARKS = { right: "✓", wrong: "✕", unsure: "" };
const byId = (id) => document.getElementById(id);
// Assistive technology reads a live region out again even if its text is the same.
export const say = (id, text) => { if (byId(id).textContent !== String(text)) byId(id).textContent = text; };

export function showHands({ hands }, size) {
  const canvas = byId("hands");
  Object.assign(canvas, { width: 2 * size.width, height: 2 * size.height });
  paintHands(canvas.getContext("2d"), hands, JSON.parse(byId("chains").textContent), 2);
}

export function showFraming(framing) {
  for (const item of byId("checks").children) {
    const isUnneeded = item.dataset.check === "keys" && !framing.keys && framing.view === "side";
    item.className = framing[item.dataset.check] ? "is-good" : isUnneeded ? "is-unneeded" : "";
  }
  say("advice", framing.advice.join(" "));
}

function mark(chip, verdict) {
  chip.className = verdict;
  chip.textContent = `${chip.dataset.name} ${MARKS[verdict]}`;
}

export function showNotes({ notes, place }) {
  const strip = byId("notes");
  for (const { time, pitch, name, verdict } of notes) {
    const chip = strip.appendChild(document.createElement("li"));
    Object.assign(chip.dataset, { time, pitch, name });
    mark(chip, verdict);
  }
  while (strip.children.length > SHOWN_NOTES) strip.firstChild.remove();
  say("place", place ? place.name : gettext("Finding your place…"));
  if (!place) return;
  byId("share").value = place.share;
  for (const note of document.querySelectorAll(".notation .now")) note.classList.remove("now");
  for (const note of place.ids.map(byId).filter(Boolean)) {
    note.classList.add("now");
    const holder = note.closest(".notation"), below = note.getBoundingClientRect().top - holder.getBoundingClientRect().top;
    if (below < 0 || below > 0.7 * holder.clientHeight) holder.scrollBy({ top: below - 0.3 * holder.clientHeight, behavior: "smooth" });
  }
}

export function showCounts({ playing_errors, hand_shape_errors }) {
  say("playing-errors", playing_errors);
  say("hand-shape-errors", hand_shape_errors);
}

// Later notes may show that one was right after all, or that one was left out.
export function showSettled(message) {
  const { until, mistakes } = message;
  for (const chip of byId("notes").children) {
    if (+chip.dataset.time > until || chip.dataset.isSettled) continue;
    chip.dataset.isSettled = true;
    const isMistake = mistakes.some(({ time, pitch }) => pitch && Math.abs(time - chip.dataset.time) < 0.002 && Math.abs(pitch - chip.dataset.pitch) <= 1);
    if (isMistake || chip.className === "wrong") mark(chip, isMistake ? "wrong" : "unsure");
  }
  for (const { note_id, place, message: words } of mistakes) {
    byId(note_id)?.classList.add("found", "notes");
    say("mistake", `${place}: ${words}`);
  }
  showCounts(message);
}

export function showPosture(message) {
  say("hint", message.hint ?? "");
  showCounts(message);
}

export function showWatchers({ names }) {
  say("watchers", names.length ? interpolate(gettext("Watching you now: %s"), [names.join(", ")]) : gettext("Nobody is watching."));
  byId("watchers").classList.toggle("is-watched", names.length > 0);
}
