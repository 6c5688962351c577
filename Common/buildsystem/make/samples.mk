# The nvcc commands. In each of them the user's flags come last, and so win.

# Shared cudart and PTX left as text are what let one binary run on a GPU and on the emulator.
# The line tables, the device's and the host's, let the emulator point at a mistake.
NVCC_COMMAND = $(strip $(NVCC) $(HOST_FLAGS))
LANGUAGE = $(if $(filter -std% --std%,$(EXTRA_NVCCFLAGS)),,-std=c++17)
OPTIMISATION = $(if $(filter 1,$(dbg)),-g -G,-O2 -lineinfo -Xcompiler -g1)
COMMON_FLAGS = $(LANGUAGE) $(OPTIMISATION) -ICommon
PLAIN_PTX := -Xfatbin=-compress=false

# With no GPU to build for, PTX alone: the emulator runs it, and so does any GPU from Turing on.
PORTABLE_SM := 75

# ---- What a program's needs add up to. In each function, $1 is the program. ---------------------

required = $(filter-out %?,$($1.needs))
is_missing = $(call fact,needs/$1/missing)
met_needs = $(foreach need,$(subst ?,,$($1.needs)),$(if $(call is_missing,$(need)),,$(need)))
from_needs = $(strip $(foreach need,$(call met_needs,$1),$(call fact,needs/$(need)/$2)))
why_skipped = $(strip $(foreach need,$(call required,$1),$(call is_missing,$(need))))

# $(call from,80,75 80 86) is 80 86.
from = $(if $(filter-out $1,$(firstword $2)),$(call from,$1,$(wordlist 2,$(words $2),$2)),$2)
least_sm = $(or $(call from_needs,$1,least),$($1.least))
usable_sms = $(if $(call least_sm,$1),$(call from,$(call least_sm,$1),$(KNOWN_SMS)),$(KNOWN_SMS))
sms_of = $(or $(call from_needs,$1,only),$(filter $(TARGET_SMS),$(call usable_sms,$1)))
ptx_sms_of = $(or $(call sms_of,$1),$(call least_sm,$1),$(PORTABLE_SM))

gencode = -gencode arch=compute_$2,code=$1_$2
architectures = $(foreach sm,$(call sms_of,$1),$(call gencode,sm,$(sm))) \
  $(call gencode,compute,$(lastword $(call ptx_sms_of,$1)))

source_flags = $(COMMON_FLAGS) $($1.flags) $(call from_needs,$1,compile)
compile_flags = $(call source_flags,$1) $(call architectures,$1) $(PLAIN_PTX)
# A module is PTX and nothing else, so it must suit the oldest of the GPUs.
module_flags = $(call source_flags,$1) -arch=compute_$(firstword $(call ptx_sms_of,$1))
# A sample whose main file is C++ uses the Driver API alone.
link_flags = -cudart $(if $(filter %.cpp,$($1.main)),none,shared) $(call fact,link) \
  $(call from_needs,$1,link)

# ---- Rules --------------------------------------------------------------------------------------

# Whoever asks for a build sees the commands; whoever asks for a run sees its output.
sample_step = $(if $(filter run test test-all bench,$(GOALS)),$(call briefly,$1))

define program_rules
$1.sources := $(wildcard $(addprefix Samples/$($1.folder)/,*.cu *.cpp))
$1.modules := $$(filter %_kernel.cu,$$(filter-out $($1.main),$$($1.sources)))
$1.headers := $$(patsubst %.cu,$(WORK)/$1/%.ptx.h,$$(notdir $$($1.modules)))
$1.objects := $$(patsubst %,$(WORK)/$1/%.o,$$(notdir $$(filter-out $$($1.modules),$$($1.sources))))

$1.compile := $$(strip $$(call compile_flags,$1) $$(if $$($1.modules),-I$(WORK)/$1) \
  -Xcompiler -Wall -MMD -MP) $$(USER_COMPILE_FLAGS)
$1.module := $$(strip $$(call module_flags,$1) -MMD -MP) $$(USER_COMPILE_FLAGS)
$1.link := $$(strip $$($1.objects) $$(call architectures,$1) $$(call link_flags,$1) \
  $$(USER_LINK_FLAGS))
$1.recipe := $$(TOOLKIT_IDENTITY) $$(NVCC_COMMAND) $$($1.compile)
$$(call remember,$(WORK)/$1/compile.flags,$1.recipe)
$$(call remember,$(WORK)/$1/link.flags,$1.link)

$1: $(BIN)/$1

$(BIN)/$1: $$($1.objects) $(WORK)/$1/link.flags
	@mkdir -p $$(@D) && rm -f $(WORK)/$1/skipped
	$$(call sample_step,link $$@)$$(NVCC_COMMAND) -o $$@ $$($1.link)

$$($1.objects): $(WORK)/$1/%.o: Samples/$($1.folder)/% $$($1.headers) $(WORK)/$1/compile.flags
	$$(call sample_step,nvcc $$<)$$(NVCC_COMMAND) -c $$< -o $$@ $$($1.compile)

$$($1.headers:.h=): $(WORK)/$1/%.ptx: Samples/$($1.folder)/%.cu $(WORK)/$1/compile.flags
	$$(call sample_step,nvcc $$<)$$(NVCC_COMMAND) -ptx $$< -o $$@ $$($1.module)

-include $(wildcard $(WORK)/$1/*.d)
endef

$(WORK)/%.ptx.h: $(WORK)/%.ptx
	$(call sample_step,embed $<)$(call quote,$(call fact,bin2c)) --const --padd 0 --name $(*F)_ptx $< >$@

# The reason stays in a file, for whatever would have run the program.
define skip_rules
$1.reason := $$(call why_skipped,$1)
$$(call remember,$(WORK)/$1/skipped,$1.reason)
$1 $(BIN)/$1: $(WORK)/$1/skipped
	$$(info skipped $1: $$($1.reason))$(if $(wildcard $(BIN)/$1),@rm -f $(BIN)/$1)
endef

define faulty_rules
$1 $(BIN)/$1: FORCE
	@bash $(SCRIPTS)/catalogue.sh --check $($1.folder)
endef

rules_for = $(if $($1.faulty),faulty,$(if $(call why_skipped,$1),skip,program))_rules
$(foreach program,$(WANTED),$(eval $(call $(call rules_for,$(program)),$(program))))

# Asking for a sample builds its twin too.
$(foreach program,$(WANTED),$(eval $($(program).folder): $(filter-out $($(program).folder),$(program))))

.PHONY: all samples $(PROGRAMS)
all samples: $(PROGRAMS)

# ---- The user's own file ------------------------------------------------------------------------

# It runs at once, so on the emulator it may use all that the emulated GPU has.
FILE.least := $(if $(EMULATING),80)
FILE_PROGRAM := $(WORK)/file/$(if $(FILE),$(firstword $(shell echo $(call quote,$(FILE)) | cksum))/)program

$(FILE_PROGRAM): FORCE
	$(if $(call why_skipped,FILE),$(error $(FILE) $(call why_skipped,FILE)))
	$(call briefly,nvcc $(FILE))bash $(SCRIPTS)/compile_file.sh "$$FILE" $@ $(NVCC_COMMAND) \
	  $(call compile_flags,FILE) -Xlinker --as-needed $(call link_flags,FILE) $(USER_LINK_FLAGS)
