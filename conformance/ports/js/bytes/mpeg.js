// Frames of MP3 and MP2 (SNIFF-15, WHOLE-4).
const LOW_KBPS = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
// By the second byte, without its last bit: samples, what divides the rate, and kbps.
const KINDS = new Map([
  [0xfa, [1152, 1, [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320]]],
  [0xfc, [1152, 1, [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384]]],
  [0xf2, [576, 2, LOW_KBPS]],
  [0xf4, [1152, 2, LOW_KBPS]],
  [0xe2, [576, 4, LOW_KBPS]],
]);

/** 0 if these bytes start no frame. */
export function frameSize([first, second, third]) {
  const [samples, divisor, kbps] = (first === 0xff && KINDS.get(second & 0xfe)) || [];
  const hertz = [44100, 48000, 32000][(third >> 2) & 3] / divisor;
  return Math.floor((samples * kbps?.[(third >> 4) - 1] * 125) / hertz) + ((third >> 1) & 1) || 0;
}
