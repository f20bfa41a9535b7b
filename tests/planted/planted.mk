.PHONY: planted
planted: ## plant bugs in a copy of the search, one at a time, and see that no racy kernel of CORPUS is proved
	@env -u MAKEFLAGS -u MAKELEVEL tests/planted/plant.py $(or $(CORPUS),tests/corpus) --match='$(ONLY)' $(FLAGS)
