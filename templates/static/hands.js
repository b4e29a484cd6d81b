// Draws the tracked hands over a video, frame by frame.
const COLOURS = ["#fbbf24", "#38bdf8"];

// Each hand is [is left, x, y, x, y...].
export function paintHands(pen, hands, chains, scale) {
  for (const [isLeft, ...points] of hands) {
    const joint = (number) => [points[2 * number] * scale, points[2 * number + 1] * scale];
    Object.assign(pen, { strokeStyle: COLOURS[isLeft], fillStyle: "#fff", lineWidth: 4, lineJoin: "round" });
    for (const chain of chains) {
      pen.beginPath();
      chain.forEach((number) => pen.lineTo(...joint(number)));
      pen.stroke();
      for (const number of chain) {
        pen.beginPath();
        pen.arc(...joint(number), 3.5, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }
}

export async function drawHands(player) {
  const video = player.querySelector("video"), canvas = player.querySelector("canvas");
  const { width, height, chains, times, frames } = await (await fetch(player.dataset.hands)).json();
  const scale = 1280 / Math.max(width, height);
  Object.assign(canvas, { width: width * scale, height: height * scale });
  const pen = canvas.getContext("2d");

  function draw(time) {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    paintHands(pen, frames[Math.max(0, times.findLastIndex((at) => at <= time + 0.005))], chains, scale);
  }

  function onEachFrame(_, frame) {
    draw(frame?.mediaTime ?? video.currentTime);
    video.requestVideoFrameCallback(onEachFrame);
  }
  onEachFrame();
}
