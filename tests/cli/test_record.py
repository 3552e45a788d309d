"""Saved tapes in place of scripts."""

import os
import unittest

from harness import DIGITAL, ROOT, SPOT_AT_EXPIRY, ProgramTest

RUN = "--backend bytecode --paths 2000"


class SavedTapes(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("asian.adj", (ROOT / "samples" / "asian.adj").read_text())
        self.said, _ = self.run_program("record asian.adj --set steps=12 --set spot=99 -o a.tape")
        self.saved = (self.folder / "a.tape").read_bytes()

    def test_a_tape_gives_the_bits_and_hash_of_its_script(self):
        script = self.report(f"price asian.adj {RUN} --set steps=12 --set spot=99 --set vol=0.3")
        code, _ = self.run_program("emit asian.adj --set steps=12 --stage differentiate")
        (self.folder / "asian.adj").unlink()
        tape = self.report(f"price a.tape {RUN} --set vol=0.3")
        self.assertEqual(tape["outputs"], script["outputs"])
        for key in "tape", "inputs", "consts":
            self.assertEqual(tape["run"][key], script["run"][key])
        self.assertIn(script["run"]["tape"], self.said)
        self.assertEqual(self.run_program("emit a.tape --stage differentiate")[0], code)

    def test_a_tape_can_come_through_a_pipe(self):
        reading, writing = os.pipe()
        self.run_program("record call.adj -o /dev/stdout", stdout=writing)
        os.close(writing)
        self.assertIn("d/d spot", self.run_program(f"price /dev/stdin {RUN}", stdin=reading)[0])
        os.close(reading)

    def test_warnings_keep_their_lines(self):
        self.write("ratio.adj", SPOT_AT_EXPIRY + "output y = (s - 110) / abs(s - 110)\n")
        self.assertIn("ratio.adj:4", self.run_program("record ratio.adj -o r.tape")[1])
        self.assertEqual(self.report(f"price r.tape {RUN}")["warnings"][0]["line"], 4)

    def test_a_jump_that_greeks_include_warns_only_with_jumps_off(self):
        self.write("digital.adj", DIGITAL)
        self.assertEqual(self.run_program("record digital.adj -o d.tape")[1], "")
        self.assertEqual(self.report(f"price d.tape {RUN} --jumps off")["warnings"][0]["line"], 4)

    def test_a_tape_can_be_checked(self):
        self.run_program("record call.adj -o call.tape")
        self.assertTrue(self.report(f"check call.tape {RUN}")["passed"])

    def test_consts_are_fixed(self):
        self.assert_refused("price a.tape --set steps=52", "steps")

    def test_damage_is_named(self):
        for contents, cause in [
            (self.saved[:-1], "truncated"),
            (self.saved[:3], "truncated"),
            (self.saved[:99] + bytes([self.saved[99] ^ 1]) + self.saved[100:], "checksum"),
            (self.saved[:8] + b"\3" + self.saved[9:], "version 3"),
            (self.saved.replace(b"\r\n", b"\n"), "signature"),
        ]:
            (self.folder / "bad.tape").write_bytes(contents)
            for command in "price", "check":
                self.assert_refused(f"{command} bad.tape", "bad.tape", cause)

    def test_nothing_is_lost(self):
        self.write("broken.adj", "output y = (")
        self.assert_refused("record broken.adj -o a.tape", "broken.adj:1")
        self.assertEqual((self.folder / "a.tape").read_bytes(), self.saved)
        self.assert_refused("record call.adj -o ./call.adj", "would replace")
        self.assert_refused("record call.adj", "-o OUT")
        self.assert_refused("record call.adj -o absent/a.tape", "cannot write")


if __name__ == "__main__":
    unittest.main()
