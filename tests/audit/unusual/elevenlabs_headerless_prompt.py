"""Turns speech into a headerless telephone prompt, and asks again after a 429 with jittered pauses."""

import array
import io
import random
import sys
import wave

from plain_http import BASE, KEY, OUT, FetchError, pause, send

URL = BASE + "/v1/text-to-speech/receptionist?output_format=wav_8000"
LINE = {"text": "Please hold the line.", "model_id": "eleven_multilingual_v2"}
PEAK = 16000


def speak():
    for attempt in range(5):
        if attempt:
            pause(0.15 * 2**attempt * random.uniform(0.8, 1.2))
        reply = send("POST", URL, {"xi-api-key": KEY}, LINE, timeout=6)
        if reply.status != 429:
            break
        print("ERROR: every line is busy", file=sys.stderr)
    if reply.status // 100 != 2 or reply.status == 206:
        raise FetchError(f"HTTP {reply.status}")
    return reply.body


def samples_of(data):
    try:
        with wave.open(io.BytesIO(data)) as sound:
            shape = sound.getnchannels(), sound.getsampwidth(), sound.getframerate()
            count = sound.getnframes()
            frames = sound.readframes(count)
    except (wave.Error, EOFError):
        raise FetchError("the reply is not a WAV file") from None
    if shape != (1, 2, 8000):
        (OUT / "unconverted.wav").write_bytes(data)
        raise FetchError("not 16-bit mono at 8 kHz: kept as unconverted.wav")
    if not count or len(frames) != 2 * count:
        raise FetchError("the sound is cut short")
    return array.array("h", frames)


try:
    samples = samples_of(speak())
except FetchError as error:
    sys.exit(f"no prompt was made: {error}")
loudest = max(map(abs, samples)) or 1
levelled = array.array("h", (sample * PEAK // loudest for sample in samples))
(OUT / "please-hold.sln").write_bytes(levelled.tobytes())  # Asterisk's signed linear format
