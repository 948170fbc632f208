#include "inject/graphs.h"

#include "inject/driver.h"
#include "trace/rows.h"

#include <stdlib.h>

static int64_t count_in_node(CUgraphNode node)
{
    CUgraphNodeType type;
    CUgraph child;
    /* The next type is the conditional node. */
    if (driver.cuGraphNodeGetType(node, &type) != CUDA_SUCCESS ||
        type > CU_GRAPH_NODE_TYPE_BATCH_MEM_OP)
        return MISSING;
    if (type != CU_GRAPH_NODE_TYPE_GRAPH)
        return type == CU_GRAPH_NODE_TYPE_KERNEL;
    return driver.cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS
               ? graph_count_kernels(child)
               : MISSING;
}

int64_t graph_count_kernels(CUgraph graph)
{
    size_t count;
    if (!driver.cuGraphGetNodes || driver.cuGraphGetNodes(graph, NULL, &count) != CUDA_SUCCESS)
        return MISSING;
    if (count == 0)
        return 0;
    CUgraphNode *nodes = calloc(count, sizeof(CUgraphNode));
    int64_t kernels =
        nodes && driver.cuGraphGetNodes(graph, nodes, &count) == CUDA_SUCCESS ? 0 : MISSING;
    for (size_t i = 0; i < count && kernels != MISSING; i++) {
        int64_t in_node = count_in_node(nodes[i]);
        kernels = in_node == MISSING ? MISSING : kernels + in_node;
    }
    free(nodes);
    return kernels;
}
