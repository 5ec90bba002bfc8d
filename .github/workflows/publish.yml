name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: publish-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-24.04
    env:
      BOOK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Allow the user namespaces that the grader's sandbox needs
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Test and build
        run: bash .ci/run
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - uses: actions/upload-artifact@v4
        with:
          name: kit
          path: _build/html/kit

  deploy:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: kit
      - name: Push the kit to the branch that Colab and Binder open
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git init --quiet --initial-branch kit
          git add .
          git -c user.name=github-actions -c user.email=github-actions@github.com \
            commit --quiet --message "The student's kit, built from $GITHUB_SHA"
          git push --force "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" kit
      - id: pages
        uses: actions/deploy-pages@v4
