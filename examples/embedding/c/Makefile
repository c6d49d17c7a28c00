# make && ./iris ../../iris.csv && ./fan
PYTHON ?= python
LIBRARY_DIR := $(shell $(PYTHON) -c "import cfuzzy; print(cfuzzy.get_library_dir())")
CFUZZY := $(shell PKG_CONFIG_PATH="$(LIBRARY_DIR)/pkgconfig" pkg-config --cflags --libs cfuzzy)

all: iris fan
fan: fan.h

%: %.c
	$(CC) -std=c99 $(CFLAGS) $< $(CFUZZY) -o $@

fan.h: fan.py
	$(PYTHON) fan.py
