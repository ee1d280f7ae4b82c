crate::choices! {
    /// What `show` can ask for.
    Panel {
        Files = "files", "Files";
        Table = "table", "Table";
        Columns = "columns", "Columns";
        Timeline = "timeline", "Traffic over time";
        Histogram = "histogram", "Histogram";
        Cdf = "cdf", "CDF";
        Scatter = "scatter", "Scatter plot";
        Summary = "summary", "Summary";
        Correlations = "correlations", "Correlations";
        Protocols = "protocols", "Protocol mix";
        Talkers = "talkers", "Top talkers";
        Bitmap = "bitmap", "nPrint bitmap";
        Boundary = "boundary", "Decision boundary";
        Tree = "tree", "Tree";
        Coefficients = "coefficients", "Coefficients";
        Fit = "fit", "Fitted line";
        Residuals = "residuals", "Residuals";
        Clusters = "clusters", "Clusters";
        Elbow = "elbow", "Elbow";
        Dendrogram = "dendrogram", "Dendrogram";
        Scores = "scores", "Scores";
        Confusion = "confusion", "Confusion matrix";
        Classes = "classes", "Scores by class";
    }
}
