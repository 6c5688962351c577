"""The same for debug builds, whose PTX is quite different."""

import recorded

globals().update(recorded.classes(__name__, "-G"))
