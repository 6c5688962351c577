"""The same shapes built with -G, where nothing is inlined and every intrinsic is a call."""

import checked


class DebugBuilds(checked.CheckedCase):
    def test_addresses(self):
        self.assert_shapes("addresses", "-G")

    def test_unwritten_memory(self):
        self.assert_shapes("unwritten", "-G")

    def test_barriers(self):
        # The shuffle's result leaves through a call, where its use cannot be followed.
        self.assert_shapes("barriers", "-G", unseen=["shuffle_from_absent_lane"])

    def test_races(self):
        # A tested load ahead of any call of an atomic passes for a peek at that atomic's target.
        self.assert_shapes("races", "-G", unseen=["atomics_read_early"])

    def test_hand_overs(self):
        self.assert_shapes("hand_overs", "-G")

    def test_optimised_host_code(self):
        self.assert_shapes("host", "-O2")
