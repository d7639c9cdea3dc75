"""The offline builder: sources -> wikitext -> pages -> index. Start at `index_build.builder.build`."""
