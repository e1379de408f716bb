# Needs siecs.pc on PKG_CONFIG_PATH.
CFLAGS ?= -O2 -Wall -Wextra
SOURCES = main.c rules.c terminal.c

raiders: $(SOURCES) game.h
	$(CC) -std=gnu11 $(CFLAGS) $(SOURCES) $$(pkg-config --cflags --libs siecs) -lm -o $@

.PHONY: clean
clean:
	rm -f raiders
