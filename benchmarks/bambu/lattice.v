// The multiplier of Lattice's library, which Bambu instantiates, for Verilator and for Yosys.
// Bambu gives both operands the same signedness, and ties off every reset and enable.
module pmi_dsp_mult #(
    parameter pmi_dataa_width = 18, pmi_datab_width = 18,
    parameter pmi_input_reg = "off", pmi_additional_pipeline = 0, pmi_output_reg = "off",
    parameter module_type = "", pmi_family = "", pmi_gsr = "", pmi_pipelined_mode = "",
    parameter pmi_source_control_a = "", pmi_source_control_b = "",
    parameter pmi_reg_inputa_clk = "", pmi_reg_inputa_ce = "", pmi_reg_inputa_rst = "",
    parameter pmi_reg_inputb_clk = "", pmi_reg_inputb_ce = "", pmi_reg_inputb_rst = "",
    parameter pmi_reg_signeda_clk = "", pmi_reg_signeda_ce = "", pmi_reg_signeda_rst = "",
    parameter pmi_reg_signedb_clk = "", pmi_reg_signedb_ce = "", pmi_reg_signedb_rst = "",
    parameter pmi_reg_pipeline_clk = "", pmi_reg_pipeline_ce = "", pmi_reg_pipeline_rst = "",
    parameter pmi_reg_output_clk = "", pmi_reg_output_ce = "", pmi_reg_output_rst = ""
) (
    input [pmi_dataa_width-1:0] A,
    input [pmi_datab_width-1:0] B,
    output [pmi_dataa_width+pmi_datab_width-1:0] P,
    input SignA, SignB, SourceA, SourceB,
    input CLK0, CLK1, CLK2, CLK3, CE0, CE1, CE2, CE3, RST0, RST1, RST2, RST3,
    input [17:0] SRIA, SRIB,
    output [17:0] SROA, SROB
);
    localparam WIDTH = pmi_dataa_width + pmi_datab_width;
    localparam STAGES = pmi_additional_pipeline + (pmi_output_reg == "on" ? 1 : 0);
    reg [WIDTH-1:0] held;
    wire [pmi_dataa_width-1:0] a;
    wire [pmi_datab_width-1:0] b;
    assign {a, b} = pmi_input_reg == "on" ? held : {A, B};
    wire [WIDTH-1:0] signed_product = $signed(a) * $signed(b), unsigned_product = a * b;

    // A shift register, with the newest product lowest.
    reg [(STAGES+1)*WIDTH-1:0] earlier;
    wire [(STAGES+1)*WIDTH-1:0] products = {earlier, SignA ? signed_product : unsigned_product};
    assign P = products[STAGES*WIDTH +: WIDTH];

    always @(posedge CLK0) begin
        held <= {A, B};
        earlier <= products;
    end
endmodule
