// One joint's pitch angle through the take, beside the teacher's.
import { get } from "./api.js";
import { add, clock, curve } from "./svg.js";

const WIDTH = 420, HEIGHT = 170, MARGIN = 34;

export async function showCurves(panel, result) {
  const hands = await get(`/api/takes/${result.take}/curves/`), choice = panel.querySelector("select");
  const sides = { left: gettext("Left"), right: gettext("Right") };
  for (const [side, { joints }] of Object.entries(hands)) {
    for (const joint of Object.keys(joints)) choice.add(new Option(`${sides[side]}: ${joint}`, `${side}:${joint}`, false, joint === "middle knuckle"));
  }
  choice.onchange = () => {
    const [side, joint] = choice.value.split(":"), { times, joints: { [joint]: { take, reference } } } = hands[side];
    const low = Math.floor(Math.min(...take, ...reference) / 10) * 10, high = Math.ceil(Math.max(...take, ...reference) / 10 + 0.01) * 10;
    const x = (time) => MARGIN + (WIDTH - MARGIN) * time / result.duration, y = (angle) => 10 + (HEIGHT - 30) * (high - angle) / (high - low);
    const holder = panel.lastElementChild;
    holder.replaceChildren();
    const svg = add(holder, "svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": choice.selectedOptions[0].text });
    for (const angle of [low, high]) {
      add(svg, "line", { class: "grid", x1: MARGIN, x2: WIDTH, y1: y(angle), y2: y(angle) });
      add(svg, "text", { x: 0, y: y(angle) + 4 }, `${angle}°`);
    }
    add(svg, "text", { x: WIDTH, y: HEIGHT - 2, "text-anchor": "end" }, clock(result.duration));
    curve(svg, reference.map((angle, at) => [x(times[at]), y(angle)])).classList.add("theirs");
    curve(svg, take.map((angle, at) => [x(times[at]), y(angle)]));
    const { take: ours, reference: theirs } = result.spreads[side][joint];
    holder.append(interpolate(gettext("Standard deviation %s° (teacher %s°). Range %s° (teacher %s°)."), [ours.deviation, theirs.deviation, ours.range, theirs.range]));
  };
  if (choice.value) choice.onchange();
}
