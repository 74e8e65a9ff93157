# A gait set, from 4 walks of the twin.
format_version: 1
robot: quad12
run: gaitset
columns:
- - forward_m_s: 0.0016
    turn_rad_s: -1.048
    servo_heat: 0.44376
    power_w: 3.31537
    parameters:
      period_s: 0.91316
      duty: 0.71567
      stride_m: 0.06941
      front_lift_m: 0.01676
      rear_lift_m: 0.02952
      front_height_m: 0.09652
      rear_height_m: 0.08489
      front_offset_m: -0.00321
      rear_offset_m: -0.02814
      rear_phase: 0.49699
      skew: -0.5425
      lift_bias: 0.2
      forward: 0.07305
- - forward_m_s: -0.0621
    turn_rad_s: -0.4486
    servo_heat: 0.59868
    power_w: 3.13456
    parameters:
      period_s: 1.01
      duty: 0.72
      stride_m: 0.06941
      front_lift_m: 0.0282
      rear_lift_m: 0.0236
      front_height_m: 0.08625
      rear_height_m: 0.09535
      front_offset_m: 0.02039
      rear_offset_m: -0.00581
      rear_phase: 0.49699
      skew: -0.28912
      lift_bias: 0.2
      forward: -0.5
  - forward_m_s: -0.0251
    turn_rad_s: -0.4666
    servo_heat: 0.5242
    power_w: 2.72595
    parameters:
      period_s: 0.96821
      duty: 0.68884
      stride_m: 0.06941
      front_lift_m: 0.02177
      rear_lift_m: 0.025
      front_height_m: 0.0919
      rear_height_m: 0.0896
      front_offset_m: 0.00741
      rear_offset_m: -0.0175
      rear_phase: 0.49699
      skew: -0.25884
      lift_bias: 0.35318
      forward: -0.10606
  - forward_m_s: -0.0029
    turn_rad_s: -0.4261
    servo_heat: 0.51215
    power_w: 2.57398
    parameters:
      period_s: 0.91316
      duty: 0.71567
      stride_m: 0.06941
      front_lift_m: 0.01676
      rear_lift_m: 0.02952
      front_height_m: 0.09652
      rear_height_m: 0.08489
      front_offset_m: -0.00321
      rear_offset_m: -0.02814
      rear_phase: 0.49699
      skew: -0.24413
      lift_bias: 0.2
      forward: 0.0
  - forward_m_s: 0.0372
    turn_rad_s: -0.407
    servo_heat: 0.61291
    power_w: 3.15087
    parameters:
      period_s: 0.8727
      duty: 0.75496
      stride_m: 0.06941
      front_lift_m: 0.02002
      rear_lift_m: 0.03374
      front_height_m: 0.09324
      rear_height_m: 0.08278
      front_offset_m: -0.00585
      rear_offset_m: -0.03667
      rear_phase: 0.49699
      skew: -0.23331
      lift_bias: 0.2
      forward: 0.29847
  - forward_m_s: 0.0659
    turn_rad_s: -0.4031
    servo_heat: 0.50005
    power_w: 3.30663
    parameters:
      period_s: 0.8727
      duty: 0.78606
      stride_m: 0.06941
      front_lift_m: 0.02261
      rear_lift_m: 0.02799
      front_height_m: 0.0977
      rear_height_m: 0.0817
      front_offset_m: -0.00796
      rear_offset_m: -0.04435
      rear_phase: 0.49699
      skew: -0.23331
      lift_bias: 0.2
      forward: 0.53609
  - forward_m_s: 0.0901
    turn_rad_s: -0.2509
    servo_heat: 0.53376
    power_w: 3.21463
    parameters:
      period_s: 0.8727
      duty: 0.72
      stride_m: 0.06941
      front_lift_m: 0.0213
      rear_lift_m: 0.0305
      front_height_m: 0.0999
      rear_height_m: 0.0817
      front_offset_m: -0.0131
      rear_offset_m: -0.0393
      rear_phase: 0.49699
      skew: -0.11665
      lift_bias: 0.2
      forward: 0.68
- - forward_m_s: -0.0601
    turn_rad_s: -0.0103
    servo_heat: 0.5112
    power_w: 2.8475
    parameters:
      period_s: 1.01
      duty: 0.72
      stride_m: 0.06941
      front_lift_m: 0.0282
      rear_lift_m: 0.0236
      front_height_m: 0.08625
      rear_height_m: 0.09535
      front_offset_m: 0.02039
      rear_offset_m: -0.00581
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.2
      forward: -0.5
  - forward_m_s: -0.0259
    turn_rad_s: 0.0005
    servo_heat: 0.45015
    power_w: 2.35037
    parameters:
      period_s: 0.96821
      duty: 0.68884
      stride_m: 0.06941
      front_lift_m: 0.02177
      rear_lift_m: 0.025
      front_height_m: 0.0919
      rear_height_m: 0.0896
      front_offset_m: 0.00741
      rear_offset_m: -0.0175
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.35318
      forward: -0.10606
  - forward_m_s: -0.0039
    turn_rad_s: 0.0089
    servo_heat: 0.45269
    power_w: 2.4554
    parameters:
      period_s: 0.91316
      duty: 0.71567
      stride_m: 0.06941
      front_lift_m: 0.01676
      rear_lift_m: 0.02952
      front_height_m: 0.09652
      rear_height_m: 0.08489
      front_offset_m: -0.00321
      rear_offset_m: -0.02814
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.2
      forward: 0.0
  - forward_m_s: 0.0155
    turn_rad_s: 0.0061
    servo_heat: 0.39485
    power_w: 2.52855
    parameters:
      period_s: 0.90518
      duty: 0.78606
      stride_m: 0.06941
      front_lift_m: 0.02085
      rear_lift_m: 0.02666
      front_height_m: 0.09009
      rear_height_m: 0.08324
      front_offset_m: 0.00518
      rear_offset_m: -0.03945
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.33521
      forward: 0.11869
  - forward_m_s: 0.0371
    turn_rad_s: 0.0023
    servo_heat: 0.49049
    power_w: 2.91172
    parameters:
      period_s: 0.8727
      duty: 0.75496
      stride_m: 0.06941
      front_lift_m: 0.02002
      rear_lift_m: 0.03374
      front_height_m: 0.09324
      rear_height_m: 0.08278
      front_offset_m: -0.00585
      rear_offset_m: -0.03667
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.2
      forward: 0.29847
  - forward_m_s: 0.0663
    turn_rad_s: -0.0002
    servo_heat: 0.43139
    power_w: 2.99248
    parameters:
      period_s: 0.8727
      duty: 0.78606
      stride_m: 0.06941
      front_lift_m: 0.02261
      rear_lift_m: 0.02799
      front_height_m: 0.0977
      rear_height_m: 0.0817
      front_offset_m: -0.00796
      rear_offset_m: -0.04435
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.2
      forward: 0.53609
  - forward_m_s: 0.1023
    turn_rad_s: -0.0044
    servo_heat: 0.58271
    power_w: 3.36118
    parameters:
      period_s: 0.8727
      duty: 0.72
      stride_m: 0.06941
      front_lift_m: 0.0213
      rear_lift_m: 0.0305
      front_height_m: 0.0999
      rear_height_m: 0.0817
      front_offset_m: -0.0131
      rear_offset_m: -0.0393
      rear_phase: 0.49699
      skew: 0.0
      lift_bias: 0.2
      forward: 0.8
- - forward_m_s: -0.0605
    turn_rad_s: 0.47
    servo_heat: 0.5987
    power_w: 3.16644
    parameters:
      period_s: 1.01
      duty: 0.72
      stride_m: 0.06941
      front_lift_m: 0.0282
      rear_lift_m: 0.0236
      front_height_m: 0.08625
      rear_height_m: 0.09535
      front_offset_m: 0.02039
      rear_offset_m: -0.00581
      rear_phase: 0.49699
      skew: 0.28912
      lift_bias: 0.2
      forward: -0.5
  - forward_m_s: -0.0241
    turn_rad_s: 0.4795
    servo_heat: 0.43861
    power_w: 2.62765
    parameters:
      period_s: 0.96821
      duty: 0.68884
      stride_m: 0.06941
      front_lift_m: 0.02177
      rear_lift_m: 0.025
      front_height_m: 0.0919
      rear_height_m: 0.0896
      front_offset_m: 0.00741
      rear_offset_m: -0.0175
      rear_phase: 0.49699
      skew: 0.25884
      lift_bias: 0.35318
      forward: -0.10606
  - forward_m_s: -0.0038
    turn_rad_s: 0.44
    servo_heat: 0.52657
    power_w: 2.58018
    parameters:
      period_s: 0.91316
      duty: 0.71567
      stride_m: 0.06941
      front_lift_m: 0.01676
      rear_lift_m: 0.02952
      front_height_m: 0.09652
      rear_height_m: 0.08489
      front_offset_m: -0.00321
      rear_offset_m: -0.02814
      rear_phase: 0.49699
      skew: 0.24413
      lift_bias: 0.2
      forward: 0.0
  - forward_m_s: 0.0379
    turn_rad_s: 0.4337
    servo_heat: 0.61312
    power_w: 3.10889
    parameters:
      period_s: 0.8727
      duty: 0.75496
      stride_m: 0.06941
      front_lift_m: 0.02002
      rear_lift_m: 0.03374
      front_height_m: 0.09324
      rear_height_m: 0.08278
      front_offset_m: -0.00585
      rear_offset_m: -0.03667
      rear_phase: 0.49699
      skew: 0.23331
      lift_bias: 0.2
      forward: 0.29847
  - forward_m_s: 0.0651
    turn_rad_s: 0.429
    servo_heat: 0.49358
    power_w: 3.26997
    parameters:
      period_s: 0.8727
      duty: 0.78606
      stride_m: 0.06941
      front_lift_m: 0.02261
      rear_lift_m: 0.02799
      front_height_m: 0.0977
      rear_height_m: 0.0817
      front_offset_m: -0.00796
      rear_offset_m: -0.04435
      rear_phase: 0.49699
      skew: 0.23331
      lift_bias: 0.2
      forward: 0.53609
  - forward_m_s: 0.0926
    turn_rad_s: 0.2531
    servo_heat: 0.51512
    power_w: 3.18788
    parameters:
      period_s: 0.8727
      duty: 0.72
      stride_m: 0.06941
      front_lift_m: 0.0213
      rear_lift_m: 0.0305
      front_height_m: 0.0999
      rear_height_m: 0.0817
      front_offset_m: -0.0131
      rear_offset_m: -0.0393
      rear_phase: 0.49699
      skew: 0.11665
      lift_bias: 0.2
      forward: 0.68
- - forward_m_s: 0.0033
    turn_rad_s: 1.0426
    servo_heat: 0.46409
    power_w: 3.25586
    parameters:
      period_s: 0.91316
      duty: 0.71567
      stride_m: 0.06941
      front_lift_m: 0.01676
      rear_lift_m: 0.02952
      front_height_m: 0.09652
      rear_height_m: 0.08489
      front_offset_m: -0.00321
      rear_offset_m: -0.02814
      rear_phase: 0.49699
      skew: 0.5425
      lift_bias: 0.2
      forward: 0.07305
