"""Where the model puts the rows and the features."""

from zayan_core.ui import diagnostics, embeddings

views = {"Rows": embeddings.rows, "Features": embeddings.features, "Geometry": embeddings.geometry}
diagnostics.tabs(diagnostics.scored_run("Embeddings"), "embeddings-tab", views)
