docker/build: ## Builds the image
	docker build .
