/* The price of inline assembly, of which the model knows only the text. */
#include <gcnpipe/cost.h>

#include <ctype.h>
#include <string.h>

/* Inside a mnemonic, as in s_mov_b32, "v_" follows a small letter. MIR's escapes end in none. */
uint32_t gcn_assembly_valu_instrs(const gcn_instr *instr) {
    if (!(instr->opcode->flags & GCN_OP_INLINE_ASM) || !instr->num_operands ||
        instr->operands[0].kind != GCN_OPERAND_TEXT)
        return 0;
    const char *text = instr->operands[0].text;
    uint32_t count = 0;
    for (const char *at = text; (at = strstr(at, "v_")); at++)
        count += at == text || !islower((unsigned char)at[-1]);
    return count;
}
