// An audio worklet that posts the microphone's samples as 16-bit PCM, in chunks of 0.1 s.

class CaptureProcessor extends AudioWorkletProcessor {
  chunk = new Int16Array(Math.round(sampleRate / 10));
  sampleCount = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.chunk[this.sampleCount++] = 32_767 * Math.max(-1, Math.min(sample, 1));
      if (this.sampleCount === this.chunk.length) {
        this.port.postMessage(this.chunk);
        this.sampleCount = 0;
      }
    }
    return true;
  }
}

registerProcessor("capture", CaptureProcessor);
