// A teacher taps bar lines and names sections while their recording plays.
import { get, put } from "./api.js";
import { clock } from "./svg.js";

// People tap a little after the beat.
const TAP_DELAY = 0.08;
const byId = (id) => document.getElementById(id);

async function edit(address) {
  const places = await get(address), recording = byId("reference");
  const now = () => Math.max(0, +(recording.currentTime - (recording.paused ? 0 : TAP_DELAY)).toFixed(2));

  function show(status = gettext("Not saved yet.")) {
    byId("saved").textContent = status;
    byId("bar-count").textContent = interpolate(gettext("Bars: %s"), [places.bar_lines.length]);
    byId("sections").replaceChildren(...places.sections.map((section) => {
      const row = Object.assign(document.createElement("li"), { className: "none", textContent: `${clock(section.time)} ${section.name}` });
      row.append(Object.assign(document.createElement("button"), {
        className: "quiet", textContent: gettext("Remove"),
        onclick: () => { places.sections.splice(places.sections.indexOf(section), 1); show(); },
      }));
      return row;
    }));
  }

  byId("tap").onclick = () => { places.bar_lines.push(now()); show(); };
  byId("untap").onclick = () => { places.bar_lines.pop(); show(); };
  byId("section").onsubmit = (event) => {
    event.preventDefault();
    places.sections.push({ time: now(), name: new FormData(event.target).get("name") });
    event.target.reset();
    show();
  };
  byId("save-places").onclick = async () => show(await put(address, places));
  show("");
}

if (byId("places")) edit(byId("places").dataset.address);
