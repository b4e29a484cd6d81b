// One note's waveform and spectrum, with its fundamental, harmonics and verdict.
import { get } from "./api.js";
import { keyOf, nameOf } from "./roll.js";
import { add, curve } from "./svg.js";

const WIDTH = 400, HEIGHT = 130, PLOT = 110, DECIBELS = 70;
const VERDICTS = {
  correct: gettext("Correct"), wrong_note: gettext("Wrong key"), semitone_slip: gettext("A semitone off"),
  extra_note: gettext("An extra note"), not_judged: gettext("Not judged"),
};

function chart(holder, label, end) {
  const svg = add(holder, "svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label });
  add(svg, "text", { x: 0, y: HEIGHT - 3 }, label);
  add(svg, "text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, end);
  return svg;
}

export async function showPitch(holder, result, [time, , pitch], finding) {
  const view = await get(`/api/takes/${result.take}/pitch/?${new URLSearchParams({ time, pitch })}`);
  const element = (name, properties) => Object.assign(document.createElement(name), properties);
  const wanted = finding.expected ? interpolate(gettext("; the piece has %s"), [nameOf(result, finding.expected)]) : "";
  const cents = Math.round(view.cents);
  const tuning = cents ? interpolate(cents < 0 ? gettext("%s cents flat") : gettext("%s cents sharp"), [Math.abs(cents)]) : gettext("in tune");
  const measured = view.fundamental_hertz
    ? interpolate(gettext("Fundamental %s Hz: %s, %s."), [view.fundamental_hertz, nameOf(result, view.key), tuning])
    : gettext("Its fundamental doesn't stand out in the spectrum.");
  const charts = element("div", { className: "columns" });
  holder.replaceChildren(
    element("h3", { textContent: `${VERDICTS[finding.kind]}: ${nameOf(result, keyOf(result, pitch))}${wanted}` }),
    element("p", { textContent: measured }),
    charts,
  );

  const { waveform, spectrum_decibels: spectrum } = view;
  const peak = Math.max(1e-6, ...waveform.map(Math.abs));
  curve(
    chart(charts, gettext("Waveform"), `${Math.round(1000 * waveform.length / view.sample_rate)} ms`),
    waveform.map((sample, index) => [WIDTH * index / waveform.length, PLOT / 2 * (1 - sample / peak)]),
  );

  const topHertz = spectrum.length * view.spectrum_step_hertz, loudest = Math.max(...spectrum);
  const svg = chart(charts, gettext("Spectrum, with its harmonics numbered"), `${Math.round(topHertz)} Hz`);
  for (const { number, hertz } of view.harmonics) {
    const x = WIDTH * hertz / topHertz;
    add(svg, "line", { class: "mark", x1: x, x2: x, y1: 12, y2: PLOT });
    add(svg, "text", { x, y: 9, "text-anchor": "middle" }, number);
  }
  curve(svg, spectrum.map((level, index) => [WIDTH * index / spectrum.length, 14 + (PLOT - 14) * Math.min(1, (loudest - level) / DECIBELS)]));
}
