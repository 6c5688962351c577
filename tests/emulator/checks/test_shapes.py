"""Each kind of mistake is found in several shapes, and none in the mended or merely odd programs."""

import checked


class InKernels(checked.CheckedCase):
    def test_addresses(self):
        self.assert_shapes("addresses")

    def test_unwritten_memory(self):
        self.assert_shapes("unwritten")

    def test_barriers(self):
        self.assert_shapes("barriers")


class Ordering(checked.CheckedCase):
    def test_races(self):
        self.assert_shapes("races")

    def test_hand_overs(self):
        self.assert_shapes("hand_overs")

    def test_host(self):
        self.assert_shapes("host")


class Libraries(checked.CheckedCase):
    def test_libraries(self):
        self.assert_shapes("libraries")
