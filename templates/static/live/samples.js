// Runs on the audio thread: hands over the microphone's sound as 16-bit chunks of 40 ms.
registerProcessor("samples", class extends AudioWorkletProcessor {
  chunk = new Int16Array(128 * Math.round(0.04 * sampleRate / 128));
  filled = 0;

  process([[samples]]) {
    // With no input there is silence, so that this clock never falls behind the pictures'.
    for (const sample of samples ?? new Float32Array(128)) {
      this.chunk[this.filled++] = 32767 * Math.max(-1, Math.min(1, sample));
      if (this.filled === this.chunk.length) {
        this.port.postMessage({ pcm: this.chunk.slice(), began: currentTime - this.chunk.length / sampleRate });
        this.filled = 0;
      }
    }
    return true;
  }
});
