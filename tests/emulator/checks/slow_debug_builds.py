"""The same shapes built with -G, where nothing is inlined and every intrinsic is a call."""

import checked


class DebugBuilds(checked.CheckedCase):
    def test_addresses(self):
        self.assert_shapes("addresses", "-G")

    def test_unwritten_memory(self):
        self.assert_shapes("unwritten", "-G")

    def test_barriers(self):
        self.assert_shapes("barriers", "-G")

    def test_races(self):
        self.assert_shapes("races", "-G")

    def test_hand_overs(self):
        self.assert_shapes("hand_overs", "-G")

    def test_optimised_host_code(self):
        self.assert_shapes("host", "-O2")
