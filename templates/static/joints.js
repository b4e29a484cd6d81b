// A teacher drags the joints that the tracker misplaced.
import { put } from "./api.js";
import { add } from "./svg.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FINGER_COLOURS = ["#f87171", "#fbbf24", "#4ade80", "#38bdf8", "#e879f9"];
const holder = document.getElementById("joints"), saved = document.getElementById("saved");

function edit(frame, hand) {
  const points = hand.points.map((point, joint) => hand.moved[joint] ?? point);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)], [wide, high] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const size = 1.7 * Math.max(wide, high), label = hand.side === "left" ? gettext("Left hand") : gettext("Right hand");
  const svg = add(holder, "svg", { class: "joints", viewBox: [left + (wide - size) / 2, top + (high - size) / 2, size, size], role: "group", "aria-label": label });
  add(svg, "image", { href: holder.dataset.picture, width: frame.width, height: frame.height });
  const bones = frame.chains.map((_, finger) => add(svg, "polyline", { fill: "none", stroke: FINGER_COLOURS[finger], "stroke-width": size / 200 }));
  const drawBones = () => frame.chains.forEach((chain, finger) => bones[finger].setAttribute("points", chain.map((joint) => points[joint]).join(" ")));

  points.forEach(([cx, cy], joint) => {
    const name = joint ? interpolate(gettext("Finger %s, joint %s"), [Math.ceil(joint / 4), (joint - 1) % 4 + 1]) : gettext("Wrist");
    const dot = add(svg, "circle", { cx, cy, r: size / 70, "stroke-width": size / 50, tabindex: 0, role: "button", "aria-label": name });
    const moveTo = (x, y) => {
      points[joint] = hand.moved[joint] = [Math.min(frame.width, Math.max(0, x)), Math.min(frame.height, Math.max(0, y))];
      ["cx", "cy"].forEach((attribute, axis) => dot.setAttribute(attribute, points[joint][axis]));
      saved.textContent = gettext("Not saved yet.");
      drawBones();
    };
    dot.onpointerdown = (event) => dot.setPointerCapture(event.pointerId);
    dot.onpointermove = (event) => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      if (dot.hasPointerCapture(event.pointerId)) moveTo(x, y);
    };
    dot.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      moveTo(...points[joint].map((value, axis) => value + ARROWS[event.key][axis] * size / 100));
    };
  });
  drawBones();
}

if (holder) {
  const frame = JSON.parse(document.getElementById("frame").textContent);
  frame.hands.forEach((hand) => edit(frame, hand));
  document.getElementById("save-joints").onclick = async () => {
    saved.textContent = await put(holder.dataset.address, ...frame.hands.map(({ row, moved }) => ({ row, moved })));
  };
}
