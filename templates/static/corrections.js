// A teacher removes notes that were heard and not played, and adds those that weren't heard.
import { get, put } from "./api.js";

const SECONDS_AROUND = 1;
const byId = (id) => document.getElementById(id);

async function edit(panel) {
  const { heard, added, removed } = await get(panel.dataset.address), recording = byId("reference");
  const names = JSON.parse(byId("note-names").textContent), nameOf = (pitch) => names[pitch % 12] + (Math.floor(pitch / 12) - 1);
  const placeIn = (list, note) => list.findIndex(({ time, pitch }) => pitch === note.pitch && Math.abs(time - note.time) < 0.01);

  function toggle(note) {
    const list = added.includes(note) ? added : removed, place = placeIn(list, note);
    if (place < 0) list.push(note); else list.splice(place, 1);
    byId("notes-saved").textContent = gettext("Not saved yet.");
  }

  function show() {
    const near = [...heard.map(([time, , pitch]) => ({ time, pitch })), ...added].filter(({ time }) => Math.abs(time - recording.currentTime) < SECONDS_AROUND);
    byId("heard").replaceChildren(...near.sort((a, b) => a.time - b.time).map((note) => {
      const button = Object.assign(document.createElement("button"), { className: "quiet", textContent: `${nameOf(note.pitch)} · ${note.time.toFixed(1)}` });
      const mark = () => { button.ariaPressed = placeIn(removed, note) >= 0; };
      button.onclick = () => { const wasAdded = added.includes(note); toggle(note); (wasAdded ? show : mark)(); };
      mark();
      return button;
    }));
  }

  const form = panel.querySelector("form");
  for (let pitch = 108; pitch >= 21; pitch--) form.pitch.add(new Option(nameOf(pitch), pitch, false, pitch === 60));
  form.onsubmit = (event) => {
    event.preventDefault();
    added.push({ time: +recording.currentTime.toFixed(2), pitch: +form.pitch.value });
    byId("notes-saved").textContent = gettext("Not saved yet.");
    show();
  };
  byId("save-notes").onclick = async () => { byId("notes-saved").textContent = await put(panel.dataset.address, { added, removed }); };
  recording.addEventListener("timeupdate", show);
  show();
}

if (byId("corrections")) edit(byId("corrections"));
