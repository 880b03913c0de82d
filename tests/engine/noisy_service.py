import os


class NoisyService:
    def __init__(self, report_progress):
        self._report_progress = report_progress

    def to_upper(self, text):
        print(text)
        os.write(1, text.encode())
        return text.upper()

    def loop_forever(self):
        while True:
            self._report_progress(0)

    def raise_error(self):
        raise KeyError("lost")
