// Synthesized sound effects. Browsers allow audio only after a click.

import { byId } from "../dom.js";

const TUNES = { good: [523, 659, 784, 1047], bad: [330, 277, 196], plain: [587] };

let audio = null;
let noise;
let isOn = false;

function setSoundOn(on) {
  isOn = on;
  byId("sound").setAttribute("aria-pressed", on);
  if (!on || audio) return;
  audio = new AudioContext();
  audio.addEventListener("statechange", resumeAudio);
  noise = audio.createBuffer(1, audio.sampleRate * 2, audio.sampleRate);
  noise.getChannelData(0).forEach((_, index, samples) => (samples[index] = Math.random() * 2 - 1));
}

// After a screen lock or a phone call, iOS leaves audio interrupted until it is resumed.
function resumeAudio() {
  if (isOn && audio.state !== "running") audio.resume().catch(() => {});
}

// Plays a source that fades from `volume` to nothing.
function fade(source, last, delay, seconds, volume) {
  const start = audio.currentTime + delay;
  const loudness = audio.createGain();
  loudness.gain.setValueAtTime(volume, start);
  loudness.gain.exponentialRampToValueAtTime(0.001, start + seconds);
  last.connect(loudness).connect(audio.destination);
  source.start(start);
  source.stop(start + seconds);
}

function playNoise(type, frequency, ...timing) {
  const source = new AudioBufferSourceNode(audio, { buffer: noise });
  fade(source, source.connect(new BiquadFilterNode(audio, { type, frequency })), ...timing);
}

function playTone(type, frequency, ...timing) {
  const source = new OscillatorNode(audio, { type, frequency });
  fade(source, source, ...timing);
}

export const sounds = {
  rattle(seconds) {
    for (let at = 0; isOn && at < seconds; at += 0.04 + at * 0.15) playNoise("bandpass", 1500 + Math.random() * 2000, at, 0.04, 0.6);
  },
  // Each blow-up of a chain is deeper, longer and louder than the last.
  blast(index) {
    if (!isOn) return;
    const strength = Math.min(index, 6);
    playNoise("lowpass", 1000 - 110 * strength, 0, 0.35 + 0.22 * strength, 0.3 + 0.08 * strength);
    playTone("sine", 110 - 11 * strength, 0, 0.25 + 0.15 * strength, 0.2 + 0.05 * strength);
  },
  whoosh() {
    if (isOn) playNoise("highpass", 2500, 0, 0.5, 0.15);
  },
  verdict(kind = "plain") {
    resumeAudio();
    if (isOn) TUNES[kind].forEach((pitch, index) => playTone(kind === "bad" ? "sawtooth" : "triangle", pitch, index * 0.11, 0.4, 0.18));
  },
};

// The first click anywhere turns sound on, because it is hard to aim a television's pointer.
addEventListener("click", (event) => {
  if (event.target === byId("sound")) setSoundOn(!isOn);
  else if (!audio) setSoundOn(true);
  resumeAudio();
});
document.addEventListener("visibilitychange", resumeAudio);
