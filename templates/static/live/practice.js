// The live page's steps: open the camera, check the framing, play, finish.
import { noDevice } from "../recorder.js";
import { capture } from "./capture.js";
import * as feedback from "./feedback.js";
import { Link } from "./link.js";

const page = document.getElementById("live"), button = (name) => page.querySelector(`[name=${name}]`);
let link, devices;

function step(name, status = "") {
  for (const part of page.querySelectorAll("[data-steps]")) part.hidden = !part.dataset.steps.split(" ").includes(name);
  feedback.say("status", status);
}

function end(status) {
  devices?.stop();
  feedback.showWatchers({ names: [] });
  step("ended", status);
}

const listeners = {
  ready(message) {
    button("play").disabled = false;
    feedback.say("status", "");
    feedback.showCounts(message);
    feedback.showWatchers({ names: [] });
  },
  lost() {
    feedback.showHands({ hands: [] }, devices.size);
    feedback.say("status", link.isPlaying ? gettext("The connection is lost. Play on: nothing is missed.") : gettext("Connecting…"));
  },
  closed({ code, reason }) {
    if (code !== 1000) end(reason || gettext("Live practice couldn't be reached."));
  },
  finished({ take }) {
    end(take ? gettext("Saved. Opening your result…") : gettext("Nothing was recorded."));
    if (take) location.assign(`/takes/${take}/`);
  },
  hands: (message) => feedback.showHands(message, devices.size),
  framing: feedback.showFraming,
  notes: feedback.showNotes,
  settled: feedback.showSettled,
  posture: feedback.showPosture,
  watchers: feedback.showWatchers,
};

button("open").onclick = async () => {
  step("framing", gettext("Connecting…"));
  devices = await capture(page.querySelector("video"), {
    wantsPicture: () => link?.wantsPicture(),
    onRecord: (record) => link?.add(record),
  });
  if (!devices) return end(noDevice());
  link = new Link(page.dataset.socket, listeners);
};
button("play").onclick = () => {
  devices.restartClock();
  link.play();
  step("playing");
  button("finish").focus({ preventScroll: true });
};
button("finish").onclick = () => {
  devices.stop();
  link.finish();
  step("saving", gettext("Saving…"));
};
